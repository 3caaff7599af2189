/**
 * TCP parts with backpressure: a {@link io.lazyloop.net.Server} with blocking-style handlers, a
 * {@link io.lazyloop.net.SendQueue} and a {@link io.lazyloop.net.ConnectionPool}. They work with
 * and without the agent.
 */
package io.lazyloop.net;
