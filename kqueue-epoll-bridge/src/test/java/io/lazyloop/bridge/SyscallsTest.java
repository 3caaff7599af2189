package io.lazyloop.bridge;

import static io.lazyloop.bridge.Syscalls.CURRENT_POSITION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class SyscallsTest extends KernelFixture {
  @Test
  void aBlockingSocketIsUsedWithoutBlocking() throws IOException {
    assertThat(syscalls.receive(socket, buffer, 16)).isEqualTo(-LinuxAbi.EAGAIN);
    assertThat(syscalls.wouldBlock(socket, false)).isTrue();
    assertThat(syscalls.wouldBlock(socket, true)).isFalse();
    peerSends("ping");
    assertThat(text(syscalls.receive(socket, buffer, 16))).isEqualTo("ping");
    assertThat(syscalls.send(socket, put("pong"), 4)).isEqualTo(4);
    assertThat(peerReceives(4)).isEqualTo("pong");
    int sent;
    do {
      sent = syscalls.send(socket, buffer, 4096);
    } while (sent > 0);
    assertThat(sent).isEqualTo(-LinuxAbi.EAGAIN);
  }

  @Test
  void onlyCallsAtTheFilesOwnPositionMoveIt() {
    assertThat(text(syscalls.read(file, buffer, 3, 5))).isEqualTo("567");
    assertThat(text(syscalls.read(file, buffer, 2, CURRENT_POSITION))).isEqualTo("01");
    assertThat(syscalls.position(file)).isEqualTo(2);
    assertThat(syscalls.seek(file, 1L << 33)).isEqualTo(1L << 33);
    assertThat(syscalls.read(file, buffer, 1, CURRENT_POSITION)).isZero();
  }

  @Test
  void aCachedFileIsReadAtOnce() {
    int count = syscalls.readCached(file, buffer, 4, 2);
    assumeTrue(count != -95, "this file system answers EOPNOTSUPP");
    assertThat(text(count)).isEqualTo("2345");
    assertThat(text(syscalls.readCached(file, buffer, 16, CURRENT_POSITION))).hasSize(10);
    assertThat(syscalls.position(file)).isEqualTo(10);
  }

  @Test
  void statGivesTheTypeAndSize() {
    assertThat(syscalls.stat(file)).isEqualTo(Syscalls.S_IFREG);
    assertThat(syscalls.statSize()).isEqualTo(10);
    assertThat(syscalls.stat(socket)).isPositive().isNotEqualTo(Syscalls.S_IFREG);
  }

  @Test
  void aFailureIsTheNegatedErrno() {
    assertThat(syscalls.read(-1, buffer, 1, 0)).isEqualTo(-EBADF);
    assertThat(syscalls.stat(-1)).isEqualTo(-EBADF);
  }

  @Test
  void randomBytesFillTheWholeArrayOrNoneOfIt() {
    byte[] one = new byte[256];
    byte[] other = new byte[256];
    assertThat(syscalls.random(one)).isTrue();
    assertThat(syscalls.random(other)).isTrue();
    assertThat(Arrays.copyOfRange(one, 240, 256)).isNotEqualTo(Arrays.copyOfRange(other, 240, 256));
    byte[] tooLong = new byte[257];
    assertThat(syscalls.random(tooLong)).isFalse();
    assertThat(tooLong).containsOnly(0);
  }

  @Test
  void aBlockedThreadIsToldFromARunningOne() throws Exception {
    CompletableFuture<Integer> id = new CompletableFuture<>();
    CompletableFuture<Void> end = new CompletableFuture<>();
    Thread.ofPlatform()
        .name("a) R (b") // the kernel shows the name just before the state
        .start(
            () -> {
              id.complete(Syscalls.threadId());
              end.join();
            });
    try {
      while (syscalls.schedulerState(id.get()) != 'S') {
        Thread.sleep(1);
      }
      assertThat(syscalls.cpuNanos(id.get())).isPositive();
      long before = syscalls.cpuNanos(Syscalls.threadId());
      assertThat(syscalls.schedulerState(Syscalls.threadId())).isEqualTo('R');
      assertThat(syscalls.cpuNanos(Syscalls.threadId())).isGreaterThan(before);
    } finally {
      end.complete(null);
    }
  }
}
