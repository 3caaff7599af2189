package io.lazyloop.agent.jdk.hooks;

import java.io.IOException;
import java.io.InputStream;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tries a hook on a copy of the JDK's class. It changes nothing and uses only public API, so it
 * also runs on a release that the agent does not serve.
 */
public final class HookSurvey {
  private HookSurvey() {}

  /** Returns why the hook cannot go in, or null if it can. */
  public static @Nullable String obstacle(Hook hook) throws IOException {
    try (InputStream in =
        ClassLoader.getPlatformClassLoader()
            .getResourceAsStream(hook.owner().replace('.', '/') + ".class")) {
      if (in == null) {
        return "no such class";
      }
      Set<Hook> placed = Collections.newSetFromMap(new IdentityHashMap<>());
      HookWriter.write(in.readAllBytes(), List.of(hook), placed);
      return placed.isEmpty() ? "no place" : null;
    } catch (RuntimeException failed) {
      return failed.toString();
    }
  }
}
