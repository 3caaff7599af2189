package io.lazyloop.internal.relief;

/** Why a slice kept its loop waiting. */
public enum Stall {
  /** It uses a CPU, or waits for one. */
  COMPUTING,
  /** It waits in the kernel or the JVM. */
  BLOCKED,
  /** It parked where it could not unmount, or said that it would block. */
  PINNED
}
