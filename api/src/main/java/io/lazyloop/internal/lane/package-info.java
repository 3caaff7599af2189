/**
 * How lanes work inside. A {@code Job} is one piece of work. A {@code LaneCore} gives it a slot, or
 * keeps it in its {@code PendingJobs} until there is one. The {@code Dispatcher} has the lock and
 * the worker threads, which the lanes of a group share.
 */
@NullMarked
package io.lazyloop.internal.lane;

import org.jspecify.annotations.NullMarked;
