/** lazyloop's library, which works with and without the agent. */
@SuppressWarnings("requires-automatic") // Micrometer has no descriptor, but its name is fixed.
module io.lazyloop.api {
  requires org.jctools.core;
  requires static java.management;
  requires static micrometer.core;
  requires static org.jspecify;

  exports io.lazyloop;
  exports io.lazyloop.events;
  exports io.lazyloop.metrics;
  exports io.lazyloop.net;
}
