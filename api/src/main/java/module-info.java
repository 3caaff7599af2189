/** lazyloop's library, which works with and without the agent. */
module io.lazyloop.api {
  requires org.jctools.core;
  requires static org.jspecify;

  exports io.lazyloop;
  exports io.lazyloop.events;
  exports io.lazyloop.metrics;
  exports io.lazyloop.net;
}
