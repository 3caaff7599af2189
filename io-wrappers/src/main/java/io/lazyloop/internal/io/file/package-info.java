/** A green thread's calls on files, pipes and devices. */
package io.lazyloop.internal.io.file;
