package io.lazyloop.jmh.servers;

/** What a server does. Every server takes the service's name and one argument. */
public enum Service {
  /** Sends back what it reads. The argument is the size of its buffer. */
  ECHO,
  /** Relays each connection to the echo server whose port is the argument. */
  PROXY,
  /** Echoes over TLS. The argument is a {@link TlsIdentity}'s folder. */
  TLS,
  /** Reads a block of the file in the argument, past the page cache, before each reply. */
  FILE,
  /** Computes before each reply. The argument is the number of steps. */
  WORK,
  /**
   * Computes a little, or much where a request asks. The argument is the steps in a millisecond.
   */
  MIXED,
  /** As {@link #WORK}, behind a lane that refuses what it cannot start soon. */
  LANE;

  /** The buffer of a service whose argument is something else. */
  static final int BUFFER_BYTES = 1024;
}
