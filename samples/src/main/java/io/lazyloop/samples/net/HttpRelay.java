package io.lazyloop.samples.net;

import io.lazyloop.net.Connection;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Carries one request to a server and its response back, at the pace of the slower side. */
final class HttpRelay {
  private static final Duration MAX_SILENCE = Duration.ofSeconds(30);
  private static final long UNTIL_CLOSED = Long.MAX_VALUE;
  private static final Pattern STATUS = Pattern.compile("HTTP/1\\.([01]) ((\\d{3})( [^\\r]*)?)");
  private static final Pattern CHUNK = Pattern.compile("(\\p{XDigit}{1,15})[ \\t]*(;[^\\r]*)?");

  /** Fields about one connection, which do not travel further. */
  private static final Set<String> LOCAL =
      Set.of("connection", "keep-alive", "proxy-connection", "te", "upgrade", "expect");

  /** A body goes on framed as it came. Without these it would pass for the next message. */
  private static final Set<String> FRAMING = Set.of("content-length", "transfer-encoding");

  private final HttpRequest request;
  private final Connection client;
  private boolean startedReply;

  HttpRelay(HttpRequest request) {
    this.request = request;
    client = request.client;
  }

  boolean hasStartedReply() {
    return startedReply;
  }

  void through(Connection server) throws IOException {
    sendRequest(server);
    HttpHead response;
    Matcher status;
    do {
      response = HttpHead.read(server);
      status = STATUS.matcher(response.firstLine());
      if (!status.matches()) {
        throw new ProtocolException("Not an HTTP/1 response");
      }
    } while (status.group(3).startsWith("1"));
    boolean bodiless = request.isHead() || Set.of("204", "304").contains(status.group(3));
    sendResponse(server, "HTTP/1.1 " + status.group(2), response, bodiless);
    boolean http10 = status.group(1).equals("0") || request.head.firstLine().endsWith("/1.0");
    if (http10 || response.values("Connection").contains("close")) {
      server.close(); // So the pool does not keep it.
    }
  }

  private void sendRequest(Connection server) throws IOException {
    writeHead(request.head.firstLine(), request.head, server);
    server.write("\r\n");
    if (request.head.values("Expect").contains("100-continue")) {
      client.write("HTTP/1.1 100 Continue\r\n\r\n");
      client.out().flush();
    }
    copy(client, server, request.bodyLength);
    request.bodyUnread = false;
    server.out().flush();
  }

  private void sendResponse(Connection server, String firstLine, HttpHead head, boolean bodiless)
      throws IOException {
    List<String> codings = head.values("Transfer-Encoding");
    long length = head.contentLength();
    if (!codings.isEmpty() && (length >= 0 || !codings.getLast().equals("chunked"))) {
      throw new ProtocolException("The response's length is ambiguous");
    }
    boolean untilClosed = !bodiless && codings.isEmpty() && length < 0;
    request.keepAlive &= !untilClosed;
    startedReply = true;
    writeHead(firstLine, head, client);
    request.endReplyHead();
    if (bodiless) {
      return;
    }
    if (codings.isEmpty()) {
      copy(server, client, untilClosed ? UNTIL_CLOSED : length);
    } else {
      copyChunks(server, client);
      writeFields(HttpHead.readFields(server), head, client);
      client.write("\r\n");
    }
  }

  private static void writeHead(String firstLine, HttpHead head, Connection to) throws IOException {
    HttpHead.writeLine(to, firstLine);
    writeFields(head.fields(), head, to);
  }

  /** Leaves out the local fields, and those that the head's Connection names (RFC 9110, 7.6.1). */
  private static void writeFields(List<HttpHead.Field> fields, HttpHead head, Connection to)
      throws IOException {
    Set<String> local = new HashSet<>(head.values("Connection"));
    local.addAll(LOCAL);
    local.removeAll(FRAMING);
    for (HttpHead.Field field : fields) {
      if (!local.contains(field.name().toLowerCase(Locale.ROOT))) {
        HttpHead.writeLine(to, field.name() + ": " + field.value());
      }
    }
  }

  private static void copyChunks(Connection from, Connection to) throws IOException {
    long size;
    do {
      Matcher chunk = CHUNK.matcher(HttpHead.readLine(from));
      if (!chunk.matches()) {
        throw new ProtocolException("A malformed chunk");
      }
      size = Long.parseLong(chunk.group(1), 16);
      to.write(chunk.group(1) + "\r\n");
      copy(from, to, size > 0 ? size + "\r\n".length() : 0);
    } while (size > 0);
  }

  private static void copy(Connection from, Connection to, long length) throws IOException {
    byte[] buffer = new byte[(int) Math.min(length, 16 * 1024)];
    for (long left = length; left > 0; ) {
      int count = from.in().read(buffer, 0, (int) Math.min(left, buffer.length));
      if (count < 0 && length == UNTIL_CLOSED) {
        return;
      } else if (count < 0) {
        throw new EOFException("The peer closed inside a body");
      }
      to.out().write(buffer, 0, count);
      to.out().flush();
      from.restartTimeout(MAX_SILENCE);
      left -= count;
    }
  }
}
