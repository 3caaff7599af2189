/**
 * All that lazyloop knows of the JDK's insides, in two tables whose rows each hold for a range of
 * {@link io.lazyloop.agent.jdk.Releases}: {@link io.lazyloop.agent.jdk.Member} has the private
 * members, and {@code hooks} has the changes to the JDK's code, with what installs them. The
 * modules below reach it through {@link io.lazyloop.internal.jdk.Jdk} and {@link
 * io.lazyloop.internal.io.JdkIo}.
 */
package io.lazyloop.agent.jdk;
