package io.lazyloop.frameworks.harness;

import java.io.IOException;

/** A server, the request that it gets, and the two loads that it is measured under. */
record Target(Rig rig, Server server, String path, int connections) {
  private static final int LIGHT_PER_SECOND = 4000;

  /** The rate of a light load on a server that answers so many requests a second flat out. */
  static int lightRate(double capacity) {
    return Math.clamp(Math.round(capacity / 4), 1, LIGHT_PER_SECOND);
  }

  Turn flatOut(int seconds) throws IOException {
    return Turn.take(server, () -> Wrk.run(rig, server.uri(path), connections, seconds));
  }

  Turn paced(int perSecond, int seconds) throws IOException {
    return Turn.take(
        server, () -> PacedLoad.run(server.port(), path, connections, perSecond, seconds));
  }
}
