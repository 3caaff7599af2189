/**
 * All that lazyloop knows of JDK 25's insides: every private field and every internal class, and in
 * {@code hooks} the table of changes to the JDK's code, with what installs them. The modules below
 * reach it through {@link io.lazyloop.internal.jdk.Jdk} and {@link io.lazyloop.internal.io.JdkIo}.
 */
package io.lazyloop.agent.jdk;
