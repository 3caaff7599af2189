package io.lazyloop.events;

/** What a cascade consists of: single events, and the cascades of those that handlers posted. */
sealed interface CascadePart permits Delivery, Cascade {}
