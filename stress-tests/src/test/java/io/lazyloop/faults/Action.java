package io.lazyloop.faults;

/** A step that may throw. */
interface Action {
  void run() throws Exception;
}
