package io.lazyloop.threads.shaded.channel.epoll;

/** Has the name of a class that Netty loads for a native loop. */
public final class EpollEventArray {}
