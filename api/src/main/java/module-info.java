/** lazyloop's library, which works with and without the agent. */
// Micrometer has no descriptor, but its name is fixed. The starter is built after the library.
@SuppressWarnings({"requires-automatic", "module"})
module io.lazyloop.api {
  requires org.jctools.core;
  requires static java.management;
  requires static micrometer.core;
  requires static org.jspecify;

  exports io.lazyloop;
  exports io.lazyloop.events;
  exports io.lazyloop.internal.link to
      io.lazyloop.spring;
  exports io.lazyloop.metrics;
  exports io.lazyloop.net;
}
