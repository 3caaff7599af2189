/**
 * The JDK's blocking calls, carried out on the loops. The agent's hooks call the public methods
 * here. One that returns {@link io.lazyloop.internal.io.HookResult#PASS}, null or false has done
 * nothing that shows, and the JDK's own code runs.
 */
package io.lazyloop.internal.io;
