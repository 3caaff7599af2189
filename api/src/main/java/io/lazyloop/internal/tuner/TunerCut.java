package io.lazyloop.internal.tuner;

/**
 * A fall of the limit that an alarm has caused. An alarm cannot tell an overloaded backend from one
 * that is slow or failing whatever its load. So the cut comes first, and is then checked: if
 * throughput falls with the limit, load was not the cause, and the cut is taken back.
 */
sealed interface TunerCut permits LatencyCut, FailureCut {
  /** Called at each tick once the limit has settled. Returns whether the check is over. */
  boolean check();
}
