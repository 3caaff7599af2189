package io.lazyloop.internal.loop;

import io.lazyloop.internal.policy.Family;

/** A platform thread that starts or wakes green threads. Only that thread uses it. */
public final class Submitter {
  final Family children = new Family();

  /** The loop that it last used. */
  int loop;

  /** Takes any number that differs between threads. */
  public Submitter(int seed) {
    loop = seed & Integer.MAX_VALUE;
  }
}
