package io.lazyloop.frameworks.harness;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;

/** A client's connection, which carries one request at a time. */
interface Connection extends Closeable {
  int TIMEOUT_MILLIS = 5000;

  /** Opens connections to one server. */
  interface Factory {
    Connection open() throws IOException;
  }

  /** Throws unless the answer is a whole success. Returns whether the connection stays open. */
  boolean call(String path) throws IOException;

  static Socket socketTo(int port) throws IOException {
    var socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setTcpNoDelay(true);
    socket.setSoTimeout(TIMEOUT_MILLIS);
    return socket;
  }
}
