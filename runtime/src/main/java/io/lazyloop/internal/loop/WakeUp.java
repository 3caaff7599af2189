package io.lazyloop.internal.loop;

/** A task that only wakes a thread, and so is never set aside as a long runner. */
public interface WakeUp extends Runnable {}
