package io.lazyloop.agent;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.ValueLayout;

/**
 * Linking the first native call is the longest part of start-up. This does the share of it that
 * needs no native access on another core, while the engine is still being loaded.
 */
final class NativeWarmUp extends Thread {
  NativeWarmUp() {
    super("lazyloop-warm-up");
    setDaemon(true);
  }

  @Override
  public void run() {
    try {
      var _ = FunctionDescriptor.of(ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG).toMethodType();
      var _ = Linker.nativeLinker().defaultLookup().find("syscall");

    } catch (RuntimeException | LinkageError ignored) {
      // The backend meets the same refusal, and says so if it matters.
    }
  }
}
