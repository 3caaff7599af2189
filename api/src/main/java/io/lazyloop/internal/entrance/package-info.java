/**
 * The ways into a lane. A {@code BandEntrance} turns each call into a job of the lane, and gives
 * the caller a future or a slot for it.
 */
@NullMarked
package io.lazyloop.internal.entrance;

import org.jspecify.annotations.NullMarked;
