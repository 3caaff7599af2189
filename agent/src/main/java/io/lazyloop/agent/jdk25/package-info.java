/**
 * All that lazyloop knows of JDK 25's insides: the table of hooks and the code that installs them,
 * every private field, and every internal class. The modules below reach it through {@link
 * io.lazyloop.internal.jdk.Jdk} and {@link io.lazyloop.internal.io.JdkIo}.
 */
package io.lazyloop.agent.jdk25;
