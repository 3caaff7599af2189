/**
 * Gives its readers the library. The classes of this jar run only in the agent's own module, so
 * none is exported.
 */
module io.lazyloop.io {
  requires transitive io.lazyloop.runtime;
}
