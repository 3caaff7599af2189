package io.lazyloop.frameworks.harness;

import java.io.IOException;

/**
 * One run of a load against a server, and what it cost that server's process.
 *
 * @param cpuMicros the CPU time for each request
 * @param compilerShare the part of that time which the JIT compilers used, or NaN if not known
 */
record Turn(Answers answers, double cpuMicros, double compilerShare) {
  /** Loads a server for a while. */
  interface Traffic {
    Answers run() throws IOException;
  }

  double perSecond() {
    return answers.perSecond();
  }

  double p99Millis() {
    return answers.p99Millis();
  }

  double slowP99Millis() {
    return answers.slowP99Millis();
  }

  static Turn take(Server server, Traffic traffic) throws IOException {
    long cpuBefore = server.cpuNanos();
    double compilerBefore = server.compilerNanos();
    Answers answers = traffic.run();
    double cpuNanos = (double) (server.cpuNanos() - cpuBefore);
    double compilerNanos = server.compilerNanos() - compilerBefore;
    return new Turn(answers, cpuNanos / 1e3 / answers.count(), compilerNanos / cpuNanos);
  }
}
