/**
 * Typed events over lanes. An {@link io.lazyloop.events.EventSystem} holds {@linkplain
 * io.lazyloop.events.Application applications}, each with its own queues and handlers; a {@link
 * io.lazyloop.events.Session} handles its events in order, one at a time.
 */
@NullMarked
package io.lazyloop.events;

import org.jspecify.annotations.NullMarked;
