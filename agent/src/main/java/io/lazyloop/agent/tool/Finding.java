package io.lazyloop.agent.tool;

import org.jspecify.annotations.Nullable;

/**
 * One thing that the agent needs of the JDK.
 *
 * @param obstacle why this JDK does not offer it, or null if it does
 */
record Finding(String need, @Nullable String obstacle) {
  boolean fits() {
    return obstacle == null;
  }
}
