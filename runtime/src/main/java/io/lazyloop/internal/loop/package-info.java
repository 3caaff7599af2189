/**
 * The loops. A <em>loop</em> is a run queue, a timer queue and a poller; a <em>carrier</em> is a
 * platform thread that serves one; a <em>slice</em> is one run of a task by a carrier. A task is a
 * green thread, or a <em>wake-up</em>: an event or a timer that unparks one.
 *
 * <p>A carrier <em>holds</em> its loop between slices, and for moments within one. While it does,
 * it takes no lock and calls no code of the JDK's threads or the application: the lock might pass
 * to a green thread that needs this very loop. A field marked "holder" is touched only then.
 */
package io.lazyloop.internal.loop;
