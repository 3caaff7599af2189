package io.lazyloop.behaviour;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A thread and its outcome. Every wait has a deadline, and says where the thread was stuck. */
final class Task<T> {
  /** Long enough for a loaded machine; only a hang gets there. */
  static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("behaviour.patience", 40));

  /** A platform thread that asks for this much is never converted. */
  private static final long LARGE_STACK_BYTES = 1 << 20;

  /** The native methods in which a platform thread waits for I/O. */
  private static final Pattern NATIVE_WAIT =
      Pattern.compile("poll|wait|accept|(read|write)v?0|(accept|connect|receive|transferTo|lock)0");

  interface Body {
    void run() throws Exception;
  }

  interface NumberedBody {
    void run(int number) throws Exception;
  }

  private final FutureTask<T> outcome;
  private final Thread thread;

  private Task(Thread.Builder builder, Callable<T> work) {
    outcome = new FutureTask<>(work);
    thread = builder.start(outcome);
  }

  /** Runs the work on the kind of thread that is under test. */
  static <T> Task<T> green(Callable<T> work) {
    return new Task<>(Run.threadsUnderTest(), work);
  }

  static <T> Task<T> platform(Callable<T> work) {
    return new Task<>(Thread.ofPlatform().daemon().stackSize(LARGE_STACK_BYTES), work);
  }

  static Task<Void> go(Body body) {
    return green(returningNothing(body));
  }

  static Task<Void> goPlatform(Body body) {
    return platform(returningNothing(body));
  }

  static List<Task<Void>> many(int count, NumberedBody body) {
    return IntStream.range(0, count).mapToObj(number -> go(() -> body.run(number))).toList();
  }

  static void inParallel(int count, NumberedBody body) throws Exception {
    joinAll(many(count, body));
  }

  /** Runs a batch, and returns how many of its tasks were under way at once. */
  static int mostAtOnce(int count, NumberedBody body) throws Exception {
    AtomicInteger running = new AtomicInteger();
    AtomicInteger peak = new AtomicInteger();
    inParallel(
        count,
        number -> {
          peak.accumulateAndGet(running.incrementAndGet(), Math::max);
          body.run(number);
          running.decrementAndGet();
        });
    return peak.get();
  }

  static void joinAll(List<? extends Task<?>> tasks) throws Exception {
    for (Task<?> task : tasks) {
      task.get();
    }
  }

  static void await(String what, Callable<Boolean> condition) throws Exception {
    long start = System.nanoTime();
    while (!condition.call()) {
      if (System.nanoTime() - start > PATIENCE.toNanos()) {
        throw new AssertionError("gave up waiting until " + what);
      }
      Thread.sleep(1);
    }
  }

  Thread thread() {
    return thread;
  }

  boolean isDone() {
    return outcome.isDone();
  }

  /** Waits until the thread is parked or, if it was written as a platform thread, waits for I/O. */
  Task<T> blocked() throws Exception {
    await("the thread blocks", () -> isBlocked() || isDone());
    if (isDone()) {
      throw new AssertionError("the call did not block, and returned " + get());
    }
    return this;
  }

  /** The result, or what the thread threw. */
  T get() throws Exception {
    try {
      return outcome.get(PATIENCE.toNanos(), NANOSECONDS);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Exception cause) {
        throw cause;
      }
      throw (Error) e.getCause();
    } catch (TimeoutException e) {
      AssertionError stuck = new AssertionError("a thread is stuck here, " + thread.getState(), e);
      stuck.setStackTrace(thread.getStackTrace());
      throw stuck;
    }
  }

  /** What the thread threw; it must throw. */
  Exception failure() {
    T result;
    try {
      result = get();
    } catch (Exception e) {
      return e;
    }
    throw new AssertionError("the call did not throw, and returned " + result);
  }

  private boolean isBlocked() {
    Thread.State state = thread.getState();
    boolean isParked = state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
    if (thread.isVirtual() || isParked) {
      return isParked;
    }
    StackTraceElement[] stack = thread.getStackTrace();
    return stack.length > 0
        && (NATIVE_WAIT.matcher(stack[0].getMethodName()).matches()
            || (stack[0].getClassName().equals("java.lang.VirtualThread")
                && stack[0].getMethodName().startsWith("park")));
  }

  private static Callable<Void> returningNothing(Body body) {
    return () -> {
      body.run();
      return null;
    };
  }
}
