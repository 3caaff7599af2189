package io.lazyloop.internal.sync;

import java.util.concurrent.atomic.AtomicLong;

/**
 * A word that several cores write, with a cache line of padding behind it. The JVM honours its own
 * annotation for this only in the JDK's classes, and JCTools' padded word makes the JDK warn.
 */
@SuppressWarnings({"unused", "serial"})
final class PaddedLong extends AtomicLong {
  private long pad1;
  private long pad2;
  private long pad3;
  private long pad4;
  private long pad5;
  private long pad6;
  private long pad7;
  private long pad8;
}
