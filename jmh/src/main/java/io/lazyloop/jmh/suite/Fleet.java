package io.lazyloop.jmh.suite;

import io.lazyloop.testkit.ChildProcess;
import io.lazyloop.testkit.Pinning;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.function.UnaryOperator;

/** What a workload has started, closed in reverse order. */
final class Fleet implements Closeable {
  private final ArrayDeque<Closeable> members = new ArrayDeque<>();

  <T extends Closeable> T add(T member) {
    members.push(member);
    return member;
  }

  /** Returns what places a server: on its own CPU if that is wanted and possible, or anywhere. */
  UnaryOperator<ChildProcess.Builder> placement(boolean pinned) throws IOException {
    return pinned && Pinning.isPossible() ? add(new Pinning())::place : UnaryOperator.identity();
  }

  @Override
  public void close() throws IOException {
    if (!members.isEmpty()) {
      try (Closeable _ = members.removeLast()) {
        close();
      }
    }
  }
}
