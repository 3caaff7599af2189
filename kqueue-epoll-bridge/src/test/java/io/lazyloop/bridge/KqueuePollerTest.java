package io.lazyloop.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.channels.DatagramChannel;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The contract and the failures of the system calls, on the stand-in. */
@EnabledOnOs(OS.LINUX)
class KqueuePollerTest {
  private static final int EINTR = 4;
  private static final int ENOMEM = 12;
  private static final int EMFILE = 24;

  private final StandInKqueue kernel = StandInKqueue.macOs();

  @Nested
  class AsMacOs extends PollerContract {
    @Override
    Poller open() {
      return new KqueuePoller(KqueueAbi.ofSystem("Mac OS X"), kernel);
    }
  }

  @Nested
  class AsFreeBsd extends PollerContract {
    @Override
    Poller open() {
      return new KqueuePoller(KqueueAbi.ofSystem("FreeBSD"), StandInKqueue.freeBsd());
    }
  }

  @Test
  void aSignalEndsAPollWithoutLosingAWakeUp() {
    try (Poller poller = new KqueuePoller(KqueueAbi.MACOS, kernel)) {
      poller.wake();
      kernel.failCall(1, EINTR);
      assertThat(poller.poll(Poller.FOREVER)).isZero();
      poller.wake();
      assertThat(poller.poll(Poller.FOREVER)).isZero();
      kernel.failCall(1, ENOMEM);
      assertThatThrownBy(() -> poller.poll(0)).hasMessage("kevent failed with errno 12");
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 12, -12, 0", "2, 12, -12, 0", "1, 4, 0, 2", "2, 4, 0, 2"})
  void anAddIsWholeOrLeavesNothing(int call, int errno, int result, int filters)
      throws IOException {
    try (Poller poller = new KqueuePoller(KqueueAbi.MACOS, kernel);
        DatagramChannel channel = DatagramChannel.open()) {
      kernel.failCall(call, errno);
      assertThat(poller.add(PollerContract.fd(channel), 1)).isEqualTo(result);
      assertThat(kernel.filtersOf(PollerContract.fd(channel))).isEqualTo(filters);
    }
  }

  @ParameterizedTest
  @CsvSource({"1, kqueue failed with errno 24", "2, adding a user event failed with errno 24"})
  void aFailedOpenSaysWhyAndLeavesNothingOpen(int call, String message) {
    kernel.failCall(call, EMFILE);
    assertThatThrownBy(() -> new KqueuePoller(KqueueAbi.MACOS, kernel))
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessage(message);
    assertThat(kernel.isOpen()).isFalse();
  }

  @Test
  void aSystemOrLibraryWithoutKqueueIsNamed() {
    assertThatThrownBy(() -> KqueueAbi.ofSystem("Linux"))
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessage("it needs macOS or FreeBSD, and this is Linux");
    assertThatThrownBy(() -> NativeKqueue.ofLibrary("/no/such.so"))
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessage("the library /no/such.so cannot be loaded");
    assertThatThrownBy(NativeKqueue::ofSystem)
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessage("the library has no function kqueue");
  }
}
