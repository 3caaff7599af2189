package io.lazyloop.agent.jdk.hooks;

import java.util.Locale;

/** A group of hooks that the loops can do without. Its hooks all go in, or none does. */
public enum Feature {
  /** It comes first, because its hooks must run before those of others in the same method. */
  IO_THREADS("the threads of libraries stay on the platform"),
  FILES("files and pipes block their carrier until it gets relief"),
  NAMES("name look-ups block their carrier until it gets relief"),
  NATIVE_CODE("file reads and name look-ups are all made in place"),
  PRIORITIES("computations keep the priority of the loops"),
  SOCKETS("socket reads and selectors make the JDK's own system calls"),
  UUIDS("random UUIDs take the JDK's lock");

  /** What happens without it. */
  private final String fallback;

  Feature(String fallback) {
    this.fallback = fallback;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  String describeLoss(String reason) {
    return label() + " off (" + fallback + "), because " + reason;
  }
}
