package io.lazyloop.behaviour;

import java.util.concurrent.Callable;
import java.util.random.RandomGenerator;
import java.util.zip.CRC32C;

/** The outcome of each step of a sequence, as text that two JVMs can compare. */
final class Transcript {
  private final StringBuilder text = new StringBuilder();
  private final String label;

  /** Written by the sequence's thread only. */
  private int steps;

  Transcript(String label) {
    this.label = label;
  }

  /** Runs a step, and notes its result or the class and message of its exception. */
  void step(String name, Callable<?> step) {
    Object outcome;
    try {
      outcome = step.call();
    } catch (Exception e) {
      outcome = e;
    }
    text.append(
        "%s step %d: %s -> %s%s\n"
            .formatted(label, steps++, name, outcome, Thread.interrupted() ? ", interrupted" : ""));
  }

  void voidStep(String name, Task.Body step) {
    step(
        name,
        () -> {
          step.run();
          return "done";
        });
  }

  static String digest(byte[] bytes) {
    CRC32C checksum = new CRC32C();
    checksum.update(bytes);
    return bytes.length + " bytes, checksum " + Long.toHexString(checksum.getValue());
  }

  /** Mostly small, sometimes 0, sometimes up to the limit. */
  static int randomLength(RandomGenerator random, int limit) {
    return random.nextInt(Math.max(2, limit >> random.nextInt(18)));
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
