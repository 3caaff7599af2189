package io.lazyloop.bridge;

/** A descriptor that any thread can make readable, to end another's wait in the kernel. */
public final class EventFd implements AutoCloseable {
  private final int fd;
  private final long one;

  /**
   * Opens a blocking event descriptor.
   *
   * @throws UnsupportedOperationException if the kernel refuses
   */
  public EventFd(Syscalls syscalls) {
    fd =
        (int)
            Syscalls.check(
                "eventfd",
                syscalls.callRepeatable(LinuxAbi.SYS_EVENTFD2, 0, LinuxAbi.O_CLOEXEC, 0, 0, 0, 0));
    one = Libc.allocate(Long.BYTES);
    NativeMemory.putLong(one, 1);
  }

  public int fd() {
    return fd;
  }

  /** Every signal is a new edge, so an edge-triggered poller need never read the count. */
  public void signal() {
    Libc.syscall(LinuxAbi.SYS_WRITE, fd, one, Long.BYTES);
  }

  @Override
  public void close() {
    Syscalls.closeDescriptor(fd);
    Libc.free(one);
  }
}
