package io.lazyloop.internal.tuner;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A tuner's sole right to a target. Two tuners on the same work would each take the other's probes
 * for changes of the backend. That holds for a lane and its group too.
 */
public final class TunerClaim {
  /** Guarded by itself. A claim lasts no longer than its tuner's thread, which holds the target. */
  private static final List<TunerClaim> HELD = new ArrayList<>();

  private final String description;
  private final Object target;
  private final @Nullable Object group;

  /**
   * Describes a claim.
   *
   * @param description the target in words, such as {@code lane orders}
   * @param group the target of a claim on the lane's group, or null if this is no lane
   */
  public TunerClaim(String description, Object target, @Nullable Object group) {
    this.description = description;
    this.target = target;
    this.group = group;
  }

  /** Throws {@link IllegalStateException} if another tuner governs the same work. */
  public void acquire() {
    synchronized (HELD) {
      for (TunerClaim other : HELD) {
        if (target.equals(other.target)) {
          throw new IllegalStateException(description + " already has a tuner; close that first");
        }
        if (target.equals(other.group) || other.target.equals(group)) {
          throw new IllegalStateException(
              description + " shares its work with " + other.description + ", which has a tuner");
        }
      }
      HELD.add(this);
    }
  }

  public void release() {
    synchronized (HELD) {
      HELD.remove(this);
    }
  }
}
