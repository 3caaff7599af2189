/** A green thread's reads and writes on stream sockets. */
package io.lazyloop.internal.io.socket;
