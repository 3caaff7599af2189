/**
 * Ordinary programs, which must run no worse under lazyloop than on stock. They use the JDK alone.
 */
package io.lazyloop.jmh.parity;
