/** The handshakes and queues that the loops are built from. They know nothing of scheduling. */
package io.lazyloop.internal.sync;
