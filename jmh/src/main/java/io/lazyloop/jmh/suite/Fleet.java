package io.lazyloop.jmh.suite;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;

/** What a workload has started, closed in reverse order. */
final class Fleet implements Closeable {
  private final ArrayDeque<Closeable> members = new ArrayDeque<>();

  <T extends Closeable> T add(T member) {
    members.push(member);
    return member;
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
