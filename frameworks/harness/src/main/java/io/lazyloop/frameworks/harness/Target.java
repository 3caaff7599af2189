package io.lazyloop.frameworks.harness;

import io.lazyloop.testkit.load.Load;
import java.io.IOException;

/** A server, the requests that it gets, and the ways to send them. */
record Target(Rig rig, Server server, Requests requests, int connections) {
  private static final int LIGHT_PER_SECOND = 4000;

  /** The paths of a usual request, and of a slow one in a mixed load. */
  record Requests(String path, String slowPath, boolean grpc) {}

  /** The rate of a light load on a server that answers so many requests a second flat out. */
  static int lightRate(double capacity) {
    return Math.clamp(Math.round(capacity / 4), 1, LIGHT_PER_SECOND);
  }

  Turn flatOut(int seconds) throws IOException {
    return requests.grpc()
        ? send(Load.flatOut(connections, 64), seconds)
        : Turn.take(server, () -> Wrk.run(rig, server.uri(requests.path()), connections, seconds));
  }

  Turn paced(int perSecond, int seconds) throws IOException {
    return send(Load.paced(connections, perSecond), seconds);
  }

  Turn send(Load load, int seconds) throws IOException {
    Connection.Factory factory =
        () ->
            requests.grpc() ? new GrpcConnection(server.port()) : new HttpConnection(server.port());
    return Turn.take(
        server, () -> Clients.run(factory, requests.path(), requests.slowPath(), load, seconds));
  }
}
