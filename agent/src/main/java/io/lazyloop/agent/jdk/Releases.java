package io.lazyloop.agent.jdk;

/**
 * The feature releases of the JDK for which a hook or a private member holds, both ends included. A
 * range that is open at its end also takes in the releases that are still to come.
 */
public record Releases(int first, int last) {
  public static final Releases ALL = new Releases(0, Integer.MAX_VALUE);

  private static final int RUNNING = Runtime.version().feature();

  public Releases from(int release) {
    return new Releases(release, last);
  }

  public Releases through(int release) {
    return new Releases(first, release);
  }

  public boolean includeRunning() {
    return first <= RUNNING && RUNNING <= last;
  }
}
