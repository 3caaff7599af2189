package io.lazyloop.threads;

import static io.lazyloop.threads.Traits.finish;
import static io.lazyloop.threads.Traits.say;

import java.io.IOException;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.lang.foreign.Arena;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import javax.swing.text.PlainDocument;

/** The part of {@link Traits} about a thread's identity, which subclasses make visible. */
@SuppressWarnings({"ReferenceEquality", "LockNotBeforeTry", "WaitNotInLoop"})
final class SubclassTraits {
  private interface Body {
    void run(Worker self) throws Throwable;
  }

  private static class Worker extends Thread {
    private final Body body;

    Worker(ThreadGroup group, Body body) {
      super(group, "worker");
      this.body = body;
    }

    Worker(Body body) {
      this(null, body);
    }

    @Override
    public void run() {
      try {
        body.run(this);
      } catch (Throwable failure) {
        say("failed", failure);
      }
    }

    @Override
    public void interrupt() {
      say("its own interrupt");
      super.interrupt();
    }

    boolean isCurrent() {
      return currentThread() == this;
    }
  }

  private static final class OpenLock extends ReentrantLock {
    Thread owner() {
      return getOwner();
    }
  }

  @SuppressWarnings("serial")
  private static final class Document extends PlainDocument {
    Thread writer() {
      writeLock();
      return getCurrentWriter();
    }
  }

  private SubclassTraits() {}

  static void print() throws Exception {
    identity();
    locksAndPools();
    overrides();
    fromOutside();
    oldestFirst();
    permits();
    inTheJdk();
  }

  private static void identity() throws Exception {
    finish(
        new Worker(
            self -> {
              Supplier<Thread> reference = Thread::currentThread;
              Method method = Thread.class.getMethod("currentThread");
              var lookup = MethodHandles.lookup();
              var type = MethodType.methodType(Thread.class);
              say(
                  "identity",
                  self.isCurrent(),
                  reference.get() == self,
                  method.invoke(null) == self,
                  lookup.unreflect(method).invoke() == self,
                  lookup.findStatic(Worker.class, "currentThread", type).invoke() == self);
              say("self", self.isVirtual(), self.getState(), self.isAlive());
              say("text", self.toString().replaceAll("#\\d+", "#"));
              StackTraceElement[] frames = self.getStackTrace();
              say("own stack", frames[0].getMethodName(), frames[1].getClassName());
              say("own stack's bottom", frames[frames.length - 1].getClassName());
            }));
  }

  private static void locksAndPools() throws Exception {
    OpenLock lock = new OpenLock();
    lock.lock();
    Worker waiter =
        new Worker(
            self -> {
              lock.lock();
              say("owner", lock.owner() == self);
              lock.unlock();
            });
    waiter.start();
    await(() -> lock.hasQueuedThread(waiter) && LockSupport.getBlocker(waiter) != null);
    lock.unlock();
    waiter.join();

    try (ExecutorService pool =
        new ThreadPoolExecutor(
            1, 1, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), task -> new Thread(task) {}) {
          @Override
          protected void beforeExecute(Thread thread, Runnable task) {
            say("before a task", thread == Thread.currentThread(), thread.isVirtual());
          }
        }) {
      pool.execute(() -> {});
    }
    try (var pool = Executors.newThreadPerTaskExecutor(task -> new Thread(task) {})) {
      say("thread per task", pool.submit(() -> Thread.currentThread().isVirtual()).get());
    }
  }

  private static void overrides() throws Exception {
    CountDownLatch running = new CountDownLatch(1);
    Callable<?> sleeps =
        () -> {
          running.countDown();
          Thread.sleep(Long.MAX_VALUE);
          return 0;
        };
    FutureTask<?> task = new FutureTask<>(sleeps);
    Worker cancelled = new Worker(_ -> task.run());
    cancelled.start();
    running.await();
    task.cancel(true);
    cancelled.join();

    Worker early = new Worker(self -> say("interrupted before start", self.isInterrupted()));
    early.interrupt();
    finish(early);
    say("and after its end", early.isInterrupted());

    ClassLoader platform = ClassLoader.getPlatformClassLoader();
    finish(
        new Worker(_ -> say("child's loader", new Thread().getContextClassLoader() == platform)) {
          @Override
          public ClassLoader getContextClassLoader() {
            return platform;
          }
        });
  }

  private static void fromOutside() throws Exception {
    ThreadGroup group = new ThreadGroup("watched");
    Worker worker = new Worker(group, _ -> Thread.sleep(Long.MAX_VALUE));
    worker.start();
    await(() -> worker.getState() == Thread.State.TIMED_WAITING);
    Thread[] members = new Thread[2];
    say("group", group.activeCount(), group.enumerate(members), members[0] == worker);
    for (var frames : List.of(worker.getStackTrace(), Thread.getAllStackTraces().get(worker))) {
      say(
          "stack",
          Arrays.toString(frames).contains("Worker.run"),
          frames[frames.length - 1].getClassName());
    }
    synchronized (worker) {
      group.interrupt();
      while (worker.isAlive()) {
        worker.wait();
      }
    }
    say("ended", worker.getState(), worker.getStackTrace().length);
  }

  /** An array that is too short gets the oldest threads of a group. */
  private static void oldestFirst() throws Exception {
    ThreadGroup group = new ThreadGroup("ordered");
    CountDownLatch end = new CountDownLatch(1);
    List<Thread> started = new ArrayList<>();
    for (int count = 0; count < 40; count++) {
      started.add(new Worker(group, _ -> end.await()));
      started.getLast().start();
    }
    Thread[] oldest = new Thread[30];
    group.enumerate(oldest);
    say("oldest first", List.of(oldest).equals(started.subList(0, oldest.length)));
    end.countDown();
    for (Thread thread : started) {
      thread.join();
    }
  }

  /** A sleep neither uses up a permit nor leaves one. */
  private static void permits() throws Exception {
    finish(
        new Worker(
            self -> {
              LockSupport.unpark(self);
              Thread.sleep(1);
              LockSupport.park();
              Thread.sleep(1);
              long start = System.nanoTime();
              LockSupport.parkNanos(20_000_000);
              say("parked for its time", System.nanoTime() - start >= 20_000_000);
            }));
  }

  /** The JDK's own code has the virtual thread in hand in these places. */
  private static void inTheJdk() throws Exception {
    finish(
        new Worker(
            self -> {
              try (Arena arena = Arena.ofConfined()) {
                say("own arena", arena.allocate(1).isAccessibleBy(self));
              }
              CompletableFuture<Boolean> future = new CompletableFuture<>();
              self.interrupt();
              new Thread(
                      () -> {
                        while (self.getState() != Thread.State.WAITING) {
                          Thread.onSpinWait();
                        }
                        future.complete(true);
                      })
                  .start();
              say("joined", future.join(), self.isInterrupted());
              Thread.sleep(0);
            }));

    finish(new Worker(self -> say("document's writer", new Document().writer() == self)));

    PipedOutputStream out = new PipedOutputStream();
    PipedInputStream in = new PipedInputStream(out);
    out.write(1);
    finish(new Worker(_ -> say("piped", in.read())));
    try {
      out.write(2);
    } catch (IOException expected) {
      say("pipe", expected.getMessage());
    }
  }

  private static void await(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      Thread.sleep(1);
    }
  }
}
