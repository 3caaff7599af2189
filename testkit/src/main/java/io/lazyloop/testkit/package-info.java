/**
 * What the tests, the benchmarks, the demo and the command {@code compare} share. It depends on
 * nothing else of lazyloop.
 */
package io.lazyloop.testkit;
