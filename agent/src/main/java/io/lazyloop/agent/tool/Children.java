package io.lazyloop.agent.tool;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.lazyloop.testkit.ChildProcess;
import java.io.IOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Every process that this one starts, with all that those start in turn. None outlives this one,
 * unless it is killed outright.
 */
final class Children {
  private static final int PR_SET_CHILD_SUBREAPER = 36;
  private static final Duration GRACE = Duration.ofSeconds(10);
  private static final Duration POLL = Duration.ofMillis(20);

  /**
   * Guarded by this. A process stays here when its parent ends, since outside Linux it is then no
   * longer a descendant.
   */
  private final Set<ProcessHandle> seen = new HashSet<>();

  /** Guarded by this, and set by the shutdown hook, after which nothing may start. */
  private boolean exiting;

  Children() {
    if (Usage.LINUX) {
      adoptOrphans();
    }
    Runtime.getRuntime().addShutdownHook(new Thread(this::stopForGood));
  }

  /**
   * A service that a script has put into the background then stays a descendant of this process.
   */
  private static void adoptOrphans() {
    Linker linker = Linker.nativeLinker();
    int result;
    try {
      result =
          (int)
              linker
                  .downcallHandle(
                      linker.defaultLookup().findOrThrow("prctl"),
                      FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_LONG),
                      Linker.Option.firstVariadicArg(1))
                  .invokeExact(PR_SET_CHILD_SUBREAPER, 1L);
    } catch (Throwable e) {
      throw new UnsupportedOperationException("cannot call prctl: " + e, e);
    }
    if (result != 0) {
      throw new UnsupportedOperationException(
          "the kernel does not let compare keep track of the service's processes");
    }
  }

  synchronized ChildProcess start(ChildProcess.Builder program) throws IOException {
    if (exiting) {
      throw new IOException("interrupted");
    }
    return program.start();
  }

  synchronized boolean isExiting() {
    return exiting;
  }

  /** A search misses a process whose parent ends meanwhile, so an empty one is repeated. */
  synchronized List<ProcessHandle> running() {
    search();
    if (seen.isEmpty()) {
      search();
    }
    return List.copyOf(seen);
  }

  private void search() {
    seen.addAll(ProcessHandle.current().descendants().toList());
    seen.removeIf(process -> !process.isAlive() || Usage.hasEnded(process));
  }

  /** Asks them all to end, and kills those that have not after a while. */
  synchronized void stop() {
    signalAndWait(ProcessHandle::destroy);
    signalAndWait(ProcessHandle::destroyForcibly);
  }

  /** Each gets the signal once, also one that is born meanwhile. */
  private void signalAndWait(Consumer<ProcessHandle> signal) {
    Set<ProcessHandle> signalled = new HashSet<>();
    long start = System.nanoTime();
    for (List<ProcessHandle> left = running();
        !left.isEmpty() && System.nanoTime() - start < GRACE.toNanos();
        left = running()) {
      left.stream().filter(signalled::add).forEach(signal);
      LockSupport.parkNanos(POLL.toNanos());
    }
  }

  private synchronized void stopForGood() {
    exiting = true;
    stop();
  }
}
