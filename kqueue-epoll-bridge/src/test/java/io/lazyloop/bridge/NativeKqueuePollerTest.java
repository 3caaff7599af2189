package io.lazyloop.bridge;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.condition.OS;

/** The contract on a BSD kernel, or on the library that {@link KqueuePoller#open} is pointed to. */
@EnabledIf(
    value = "hasKqueue",
    disabledReason = "this system has no kqueue, and no library is named")
class NativeKqueuePollerTest extends PollerContract {
  static boolean hasKqueue() {
    return OS.MAC.isCurrentOs()
        || OS.FREEBSD.isCurrentOs()
        || System.getProperty(KqueuePoller.LIBRARY_PROPERTY) != null;
  }

  @BeforeEach
  void skipWhereTheLibraryIsNoKernel(TestInfo test) {
    assumeFalse(
        System.getProperty(KqueuePoller.LIBRARY_PROPERTY) != null
            && test.getTestMethod()
                .orElseThrow()
                .getName()
                .matches("addingAgain.*|aNumberThatWasClosed.*"),
        "libkqueue neither runs a filter that is added again nor sees a close");
  }

  @Override
  Poller open() {
    return KqueuePoller.open();
  }
}
