package io.lazyloop.agent.engine;

import io.lazyloop.bridge.Syscalls;
import io.lazyloop.internal.io.Backend;
import io.lazyloop.internal.io.poll.Pollers;
import io.lazyloop.internal.loop.LoopIo;
import io.lazyloop.internal.loop.Settings;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;

/** Opens the backend that the options name, or the best that the system allows. */
public record Backends(String option, Settings settings) implements Callable<Backends.Opened> {
  public record Opened(Backend backend, List<LoopIo> pollers) {}

  public static List<Backend> candidates(String option) {
    return option.equals("auto")
        ? Backend.preferred()
        : List.of(Backend.valueOf(option.toUpperCase(Locale.ROOT)));
  }

  /**
   * Tries each candidate in turn.
   *
   * @throws IllegalArgumentException saying why, if the one that was named cannot load
   */
  @Override
  public Opened call() {
    String refusal = "";
    for (Backend backend : candidates(option)) {
      try {
        if (backend.isLinux()) {
          Syscalls.finishLinking();
        }
        return new Opened(backend, Pollers.open(backend, settings));
      } catch (UnsupportedOperationException | LinkageError refused) {
        refusal =
            refused instanceof LinkageError
                ? refused.toString()
                : String.valueOf(refused.getMessage());
      }
    }
    throw new IllegalArgumentException("backend=" + option + " cannot load: " + refusal);
  }
}
