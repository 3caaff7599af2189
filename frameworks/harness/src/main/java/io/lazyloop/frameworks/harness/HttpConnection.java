package io.lazyloop.frameworks.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.util.Locale;

/**
 * Sends {@code GET} in HTTP/1.1. A full client would take more CPU than the server that it loads.
 */
final class HttpConnection implements Connection {
  private final Socket socket;
  private final BufferedReader in;

  HttpConnection(int port) throws IOException {
    socket = Connection.socketTo(port);
    in = new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
  }

  @Override
  public boolean call(String path) throws IOException {
    socket
        .getOutputStream()
        .write(("GET " + path + " HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n").getBytes(ISO_8859_1));
    String status = readLine();
    long length = -1;
    boolean chunked = false;
    boolean open = true;
    for (String line = readLine(); !line.isEmpty(); line = readLine()) {
      String header = line.toLowerCase(Locale.ROOT);
      if (header.startsWith("content-length:")) {
        length = Long.parseLong(header.substring(header.indexOf(':') + 1).trim());
      }
      chunked |= header.equals("transfer-encoding: chunked");
      open &= !header.equals("connection: close");
    }
    if (!status.startsWith("HTTP/1.1 200") || (length < 0 && !chunked)) {
      throw new IOException("not a success of a known length: " + status);
    } else if (chunked) {
      do {
        length = Long.parseLong(readLine(), 16);
        skip(length);
        readLine();
      } while (length > 0);
    } else {
      skip(length);
    }
    return open;
  }

  private void skip(long bytes) throws IOException {
    if (in.skip(bytes) < bytes) {
      throw new EOFException("the server closed the connection within an answer");
    }
  }

  private String readLine() throws IOException {
    String line = in.readLine();
    if (line == null) {
      throw new EOFException("the server closed the connection");
    }
    return line;
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
