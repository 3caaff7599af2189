/**
 * The loops' side of I/O: pollers, the descriptors that they watch, and batches of socket calls.
 */
package io.lazyloop.internal.io.poll;
