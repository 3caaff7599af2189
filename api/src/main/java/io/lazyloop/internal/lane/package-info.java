/**
 * How lanes work inside. A {@code BandEntrance} makes a {@code Job} of each call. A {@code
 * LaneCore} gives it a slot, or keeps it in its {@code PendingJobs} until there is one. The {@code
 * Dispatcher} has the lock and the worker threads, which the lanes of a group share. Public methods
 * take that lock themselves; the others need it, unless they say otherwise.
 */
@NullMarked
package io.lazyloop.internal.lane;

import org.jspecify.annotations.NullMarked;
