package io.lazyloop.samples.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lazyloop.net.Connection;
import io.lazyloop.net.Server;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Just enough HTTP/1.1 for the samples: a request whose body, if any, is still to be read. */
final class HttpRequest {
  private static final Pattern FIRST_LINE = Pattern.compile("([A-Z]+) ([!-~]+) HTTP/1\\.([01])");

  interface Handler {
    void answer(HttpRequest request) throws IOException, InterruptedException;
  }

  final Connection client;
  final HttpHead head;
  final String method;
  final String target;
  final long bodyLength;

  // Written by the handler's thread.
  boolean keepAlive;
  boolean bodyUnread;

  private HttpRequest(Connection client) throws IOException {
    this.client = client;
    head = HttpHead.read(client);
    Matcher firstLine = FIRST_LINE.matcher(head.firstLine());
    if (!firstLine.matches()) {
      throw new ProtocolException("Not an HTTP/1 request");
    }
    if (!head.values("Transfer-Encoding").isEmpty()) {
      throw new ProtocolException("A request body needs a Content-Length");
    }
    method = firstLine.group(1);
    target = firstLine.group(2);
    bodyLength = Math.max(0, head.contentLength());
    bodyUnread = bodyLength > 0;
    keepAlive = firstLine.group(3).equals("1") && !head.values("Connection").contains("close");
  }

  /** Makes a server's handler that answers one request each time. */
  static Server.Handler serving(Handler handler) {
    return client -> {
      HttpRequest request;
      try {
        request = new HttpRequest(client);
      } catch (ProtocolException malformed) {
        client.write("HTTP/1.1 400 Bad Request\r\nConnection: close\r\n\r\n");
        client.write(malformed.getMessage() + "\n");
        client.close();
        return;
      }
      handler.answer(request);
      if (request.isLast()) {
        client.close();
      }
    };
  }

  boolean isHead() {
    return method.equals("HEAD");
  }

  /** An unread body would be taken for the next request. */
  boolean isLast() {
    return !keepAlive || bodyUnread;
  }

  /** Answers with the status as the whole body. */
  void reply(String status, String... fields) throws IOException {
    byte[] body = (status + "\n").getBytes(UTF_8);
    startReply(status, "text/plain", body.length, fields);
    if (!isHead()) {
      client.out().write(body);
    }
  }

  void startReply(String status, String type, long length, String... fields) throws IOException {
    client.write("HTTP/1.1 " + status + "\r\nContent-Type: " + type + "\r\n");
    client.write("Content-Length: " + length + "\r\n");
    for (String field : fields) {
      client.write(field + "\r\n");
    }
    endReplyHead();
  }

  void endReplyHead() throws IOException {
    client.write(isLast() ? "Connection: close\r\n\r\n" : "\r\n");
  }
}
