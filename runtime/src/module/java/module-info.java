/**
 * Gives its readers the library. The classes of this jar run only in the agent's own module, so
 * none is exported.
 */
module io.lazyloop.runtime {
  requires transitive io.lazyloop.api;
}
