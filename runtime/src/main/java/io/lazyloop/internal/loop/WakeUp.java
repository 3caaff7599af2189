package io.lazyloop.internal.loop;

/** A task that only wakes a thread, which its carrier then runs at once. */
public interface WakeUp extends Runnable {}
