package io.lazyloop.frameworks.harness;

import java.io.IOException;
import java.util.List;

/** A server that an application calls. It runs in a process of its own, and is not measured. */
interface Backend {
  /** Answers every HTTP request with "Hello, world". */
  Backend HTTP =
      rig -> {
        List<String> options = List.of("-XX:+UseSerialGC");
        return "-Dupstream.port=" + Application.FIXED_ANSWER.start(rig, "upstream", options).port();
      };

  /** Returns the JVM option that points an application at it. */
  String start(Rig rig) throws IOException, InterruptedException;
}
