/** What the tests, the benchmarks and the demo share. It depends on nothing else of lazyloop. */
package io.lazyloop.testkit;
