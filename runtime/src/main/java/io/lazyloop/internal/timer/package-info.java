/** The timeouts of green threads' timed waits: one heap for each loop. */
package io.lazyloop.internal.timer;
