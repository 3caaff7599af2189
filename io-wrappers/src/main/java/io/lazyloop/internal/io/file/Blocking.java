package io.lazyloop.internal.io.file;

import static io.lazyloop.internal.io.JdkIo.JDK;

import io.lazyloop.internal.loop.Carrier;
import java.io.FileDescriptor;

/**
 * The JDK's word that a call will block: direct and synchronous files, process pipes, standard
 * streams. It does not bring relief by itself, because every {@code println} gives it.
 */
public final class Blocking {
  private static final int LAST_STANDARD_STREAM = 2;

  private Blocking() {}

  public static void begin() {
    expect(true);
  }

  public static void end() {
    expect(false);
  }

  private static void expect(boolean expected) {
    Carrier carrier = Carrier.ofGreenThread();
    if (carrier != null) {
      carrier.expectsToBlock = expected;
    }
  }

  /**
   * Whether the word was given for this call, on other than a standard stream. Says so only once.
   */
  static boolean isExpected(Carrier carrier, FileDescriptor fd) {
    boolean expected = carrier.expectsToBlock;
    carrier.expectsToBlock = false;
    return expected && JDK.number(fd) > LAST_STANDARD_STREAM;
  }

  /** A file call that is made in place: if it will block, its loop goes to a spare carrier now. */
  public static void inPlace(FileDescriptor fd) {
    Carrier carrier = Carrier.ofGreenThread();
    if (carrier != null && isExpected(carrier, fd)) {
      carrier.willBlock();
    }
  }
}
