package io.lazyloop.threads;

import static io.lazyloop.threads.Traits.say;
import static java.lang.invoke.MethodType.methodType;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.joining;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** Prints how a pool's one thread, which either option converts, looks from within and without. */
@SuppressWarnings({"ReferenceEquality", "ThreadPriorityCheck"})
final class SelfPortrait {
  private static final long LONG_MILLIS = 600_000;

  private final QueuedThreadPool factory = new QueuedThreadPool();
  private final ExecutorService pool = Executors.newSingleThreadExecutor(factory);

  /** These two are linked before any thread is converted. */
  private final Supplier<Thread> reference = Thread::currentThread;

  private final MethodHandle handle =
      MethodHandles.lookup().findStatic(Thread.class, "currentThread", methodType(Thread.class));

  private final Object unsafe;
  private final Thread thread;

  private interface Wait {
    void once() throws Exception;
  }

  private SelfPortrait() throws Exception {
    Field instance = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    unsafe = instance.get(null);
    pool.execute(() -> {});
    thread = factory.made;
  }

  public static void main(String[] arguments) throws Exception {
    SelfPortrait portrait = new SelfPortrait();
    try {
      say("green:", portrait.on(Kinds::isGreen));
      portrait.identity();
      portrait.unsafePermits();
      portrait.stacks();
      portrait.socket();
      portrait.ownScheduler();
    } finally {
      portrait.pool.shutdownNow();
    }
    portrait.thread.join();
    for (Thread other : Thread.getAllStackTraces().keySet()) {
      if (other.getName().equals("lazyloop-stand-in")) {
        other.join(); // It must end with the thread that it has carried for.
      }
    }
  }

  private <T> T on(Callable<T> work) throws Exception {
    return pool.submit(work).get();
  }

  private void identity() throws Exception {
    Supplier<?> readBack = readBack((Supplier<Thread> & Serializable) Thread::currentThread);
    List<?> answers =
        on(
            () ->
                List.of(
                    Thread.currentThread(),
                    Subclass.inherited(),
                    Hiding.currentThread(),
                    reference.get(),
                    readBack.get(),
                    Thread.class.getMethod("currentThread").invoke(null),
                    throughHandle()));
    say("itself", answers.stream().map(answer -> answer == thread).toList());
    OwnedLock lock = new OwnedLock();
    say("lock's owner", on(lock::tryLock) && lock.owner() == thread);
  }

  private Object throughHandle() {
    try {
      return handle.invoke();
    } catch (Throwable failed) {
      throw new AssertionError(failed);
    }
  }

  private static Supplier<?> readBack(Supplier<Thread> original) throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (var out = new ObjectOutputStream(bytes)) {
      out.writeObject(original);
    }
    try (var in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
      return (Supplier<?>) in.readObject();
    }
  }

  private void unsafePermits() throws Exception {
    Wait never = () -> unsafePark(true, System.currentTimeMillis() + LONG_MILLIS);
    for (Wait wait : List.of(() -> unsafePark(false, 0), never, LockSupport::park)) {
      for (Wait wake : List.<Wait>of(this::unsafeUnpark, () -> LockSupport.unpark(thread))) {
        whileWaiting(wait, wake, () -> say("parked", thread.getState()));
      }
    }
    on(
        () -> {
          unsafePark(false, 1000);
          unsafePark(false, -1);
          unsafePark(true, 0);
          unsafePark(true, Long.MIN_VALUE);
          unsafeUnpark();
          unsafePark(false, 0);
          return null;
        });
  }

  private void unsafePark(boolean isAbsolute, long time) throws Exception {
    unsafe.getClass().getMethod("park", boolean.class, long.class).invoke(unsafe, isAbsolute, time);
  }

  private void unsafeUnpark() throws Exception {
    unsafe.getClass().getMethod("unpark", Object.class).invoke(unsafe, thread);
  }

  private void stacks() throws Exception {
    whileWaiting(LockSupport::park, () -> LockSupport.unpark(thread), this::printStack);
    whileWaiting(() -> Thread.sleep(LONG_MILLIS), thread::interrupt, this::printStack);
  }

  private void printStack() {
    ThreadInfo info =
        ManagementFactory.getThreadMXBean()
            .getThreadInfo(new long[] {thread.threadId()}, true, false)[0];
    say("stack", names(thread.getStackTrace()));
    say("among all", names(Thread.getAllStackTraces().get(thread)));
    say("in the bean", names(info.getStackTrace()));
    say("monitor", names(info.getLockedMonitors()[0].getLockedStackFrame()));
  }

  private static String names(StackTraceElement... frames) {
    return Stream.of(frames)
        .filter(frame -> !frame.getClassName().contains("$$Lambda"))
        .filter(frame -> !frame.getMethodName().equals("runWith"))
        .map(frame -> frame.getClassName().replaceAll(".*\\.", "") + "." + frame.getMethodName())
        .collect(joining(" "));
  }

  private void whileWaiting(Wait wait, Wait wake, Runnable look) throws Exception {
    AtomicBoolean waits = new AtomicBoolean();
    Future<?> ended =
        pool.submit(
            () -> {
              LockSupport.parkNanos(1); // The pool's queue may have left a permit.
              synchronized (waits) {
                waits.set(true);
                while (waits.get()) {
                  try {
                    wait.once();
                  } catch (InterruptedException woken) {
                    break;
                  }
                }
              }
              return null;
            });
    while (!waits.get() || !thread.getState().name().endsWith("WAITING")) {
      Thread.sleep(1);
    }
    look.run();
    waits.set(false);
    wake.once();
    ended.get();
  }

  /** An interrupt leaves a socket open, and the close that ends its read leaves no permit. */
  private void socket() throws Exception {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    for (boolean closes : List.of(true, false)) {
      try (var server = new ServerSocket(0, 1, loopback);
          var client = new Socket(loopback, server.getLocalPort())) {
        Future<String> read = pool.submit(() -> readAndPark(client));
        while (!names(thread.getStackTrace()).contains("NioSocketImpl.implRead")) {
          Thread.sleep(1);
        }
        say("reading", thread.getState(), names(thread.getStackTrace()).matches(".*(Twin|Lazy).*"));
        Wait end = closes ? client::close : client::shutdownInput;
        end.once();
        say("read", read.get());
      }
    }
    try (var server = new ServerSocket(0, 1, loopback)) {
      server.setSoTimeout(5);
      Future<?> accept =
          pool.submit(
              () -> {
                Thread.currentThread().interrupt();
                return server.accept();
              });
      while (!accept.isDone()) {
        Thread.sleep(1);
      }
      say("interrupted accept", accept.exceptionNow().getClass(), server.isClosed());
    }
  }

  private static String readAndPark(Socket socket) {
    LockSupport.parkNanos(1);
    String outcome;
    try {
      outcome = "gave " + socket.getInputStream().read();
    } catch (IOException closed) {
      outcome = "failed";
    }
    long patience = MILLISECONDS.toNanos(20);
    long start = System.nanoTime();
    LockSupport.parkNanos(patience);
    return outcome + ", and a permit was left: " + (System.nanoTime() - start < patience);
  }

  private void ownScheduler() throws Exception {
    Thread.Builder builder = OwnScheduler.on(pool);
    int threads = 10;
    CountDownLatch done = new CountDownLatch(threads);
    for (int started = 0; started < threads; started++) {
      builder.start(
          () -> {
            LockSupport.parkNanos(1_000_000);
            Thread.yield();
            done.countDown();
          });
    }
    done.await();
    say("own scheduler ran", threads, "and goes on:", on(Thread::currentThread) == thread);
  }

  private static final class Subclass extends Thread {
    static Thread inherited() {
      return currentThread();
    }
  }

  private static final class Hiding {
    static Thread currentThread() {
      return Thread.currentThread();
    }
  }

  private static final class OwnedLock extends ReentrantLock {
    private static final long serialVersionUID = 1;

    Thread owner() {
      return getOwner();
    }
  }
}
