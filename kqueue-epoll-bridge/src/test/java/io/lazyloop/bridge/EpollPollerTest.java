package io.lazyloop.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class EpollPollerTest extends PollerContract {
  @Override
  Poller open() {
    return EpollPoller.open();
  }

  @Test
  void plainDataIsNotExceptional() throws IOException {
    far.write(ByteBuffer.allocate(1));
    poller.add(fd(near), 1);
    do {
      assertThat(poller.poll(Poller.FOREVER)).isEqualTo(1);
    } while (poller.readiness(0) == Poller.WRITABLE);
    assertThat(poller.readiness(0)).isEqualTo(Poller.READABLE | Poller.WRITABLE);
  }

  /** The kernel may add 0.5% to the timeout, and shows which one a blocked thread has given it. */
  @Test
  void aLongWaitLeavesRoomForTheKernelsSlack() throws Exception {
    CompletableFuture<Integer> id = new CompletableFuture<>();
    Thread waiter =
        Thread.ofPlatform()
            .start(
                () -> {
                  id.complete(Syscalls.threadId());
                  poller.poll(TimeUnit.SECONDS.toNanos(1000));
                });
    Path blockedIn = Path.of("/proc/self/task/" + id.get() + "/syscall");
    String polls = "(" + LinuxAbi.SYS_EPOLL_PWAIT + "|" + LinuxAbi.SYS_EPOLL_PWAIT2 + ") .*";
    String call = "";
    try {
      while (!call.matches(polls)) {
        Thread.sleep(1);
        call = Files.readString(blockedIn).strip();
      }
    } finally {
      poller.wake();
      waiter.join();
    }
    long timeoutMillis = Long.decode(call.split(" ", -1)[4]);
    assertThat(timeoutMillis * 1.005).isBetween(990_000.0, 1_000_000.0);
  }
}
