package io.lazyloop.threads;

import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;

/** Prints what platform threads show of themselves, which must not depend on the agent. */
@SuppressWarnings({"ThreadPriorityCheck", "DoNotCall", "ThreadJoinLoop", "UnnecessaryLambda"})
final class Traits {
  private static final Runnable NOTHING = () -> {};

  private Traits() {}

  public static void main(String[] arguments) throws Exception {
    constructors();
    life();
    daemonAndPriority();
    locals();
    uncaught();
    interrupts();
    pools();
    SubclassTraits.print();
    System.err.println("green: " + on(Kinds::isGreen));
  }

  private static void constructors() throws Exception {
    ThreadGroup group = new ThreadGroup("workers");
    group.setMaxPriority(4);
    ThreadFactory reference = Thread::new;
    ThreadFactory built = Thread.ofPlatform().name("built-", 7).daemon().priority(2).factory();
    for (Thread thread :
        List.of(
            new Thread(),
            new Thread(NOTHING),
            new Thread("named"),
            new Thread(group, NOTHING),
            new Thread(group, "grouped"),
            new Thread(NOTHING, "task"),
            new Thread(group, NOTHING, "three"),
            new Thread(group, NOTHING, "small", 128 * 1024),
            new Thread(null, NOTHING, "five", 0, false),
            reference.newThread(NOTHING),
            Thread.ofPlatform().unstarted(NOTHING),
            Thread.ofPlatform().group(group).priority(9).unstarted(NOTHING),
            built.newThread(NOTHING),
            built.newThread(NOTHING),
            Executors.defaultThreadFactory().newThread(NOTHING))) {
      say("made", describe(thread));
      finish(thread);
    }
    say("no name", outcome(() -> new Thread(NOTHING, null)));
    say("no task", outcome(() -> Thread.ofPlatform().unstarted(null)));
  }

  private static void life() throws Exception {
    CountDownLatch end = new CountDownLatch(1);
    FutureTask<Thread> self =
        new FutureTask<>(
            () -> {
              end.await();
              return Thread.currentThread();
            });
    Thread thread = new Thread(self, "before");
    thread.join();
    say("new", thread.getState(), thread.isAlive());
    thread.start();
    thread.setName("after");
    thread.join(1);
    say("started", thread.isAlive(), thread.getName());
    say("second start", outcome(Executors.callable(thread::start)));
    say("late setDaemon", outcome(Executors.callable(() -> thread.setDaemon(true))));
    end.countDown();
    thread.join();
    say("ended", thread.getState(), thread.getThreadGroup(), self.get().equals(thread));
    thread.setDaemon(true);

    new Thread(() -> say("run directly on", Thread.currentThread().getName())).run();
    finish(new Thread(new Thread(() -> say("as a task on", current())), "outer"));
  }

  private static void daemonAndPriority() throws Exception {
    for (boolean daemon : List.of(true, false)) {
      Thread parent = new Thread(() -> say("child", describe(new Thread(NOTHING, "child"))));
      parent.setDaemon(!daemon);
      parent.setDaemon(daemon);
      parent.setPriority(7);
      finish(parent);
    }
    say("own priority", on(() -> setOwnPriority(3)), on(() -> setOwnPriority(11)));
    Thread virtual = Thread.ofVirtual().unstarted(() -> say("a virtual thread ran directly"));
    virtual.setPriority(1);
    virtual.run();
    say("virtual", describe(virtual), outcome(Executors.callable(() -> virtual.setDaemon(false))));
  }

  private static int setOwnPriority(int priority) {
    Thread.currentThread().setPriority(priority);
    return Thread.currentThread().getPriority();
  }

  @SuppressWarnings("ThreadLocalUsage")
  private static void locals() throws Exception {
    AtomicInteger copies = new AtomicInteger();
    ThreadLocal<String> plain = new ThreadLocal<>();
    ThreadLocal<String> inherited =
        new InheritableThreadLocal<>() {
          @Override
          protected String childValue(String parent) {
            return parent + copies.incrementAndGet();
          }
        };
    plain.set("plain");
    inherited.set("copy");
    Thread main = Thread.currentThread();
    ClassLoader usual = main.getContextClassLoader();
    main.setContextClassLoader(new URLClassLoader("context", new URL[0], null));
    Runnable show =
        () ->
            say(
                "locals",
                plain.get(),
                inherited.get(),
                Thread.currentThread().getContextClassLoader().getName());
    finish(new Thread(show));
    finish(new Thread(null, show, "apart", 0, false));
    finish(Thread.ofPlatform().inheritInheritableThreadLocals(false).unstarted(show));
    say("copies", copies);
    inherited.remove();
    main.setContextClassLoader(usual);
  }

  private static void uncaught() throws Exception {
    Runnable fails =
        () -> {
          throw new IllegalStateException("failed");
        };
    Thread.setDefaultUncaughtExceptionHandler(handler("default"));
    finish(new Thread(fails, "a"));
    Thread own = new Thread(fails, "b");
    own.setUncaughtExceptionHandler(handler("own"));
    finish(own);
    finish(Thread.ofPlatform().uncaughtExceptionHandler(handler("builder's")).unstarted(fails));
    ThreadGroup group =
        new ThreadGroup("catching") {
          @Override
          public void uncaughtException(Thread thread, Throwable failure) {
            handler("group's").uncaughtException(thread, failure);
          }
        };
    finish(new Thread(group, fails, "c"));
    Thread.setDefaultUncaughtExceptionHandler(null);
  }

  private static Thread.UncaughtExceptionHandler handler(String whose) {
    return (thread, failure) -> say(whose, "handler", thread.getName(), failure.getMessage());
  }

  private static void interrupts() throws Exception {
    Object monitor = new Object();
    for (Callable<?> wait :
        List.<Callable<?>>of(
            () -> new FutureTask<>(NOTHING, 0).get(),
            () -> {
              Thread.sleep(Long.MAX_VALUE);
              return 0;
            },
            () -> {
              synchronized (monitor) {
                while (true) {
                  monitor.wait();
                }
              }
            })) {
      Thread thread = new Thread(() -> say("interrupted", outcome(wait), Thread.interrupted()));
      thread.start();
      while (thread.getState() == Thread.State.RUNNABLE) {
        Thread.sleep(1);
      }
      thread.interrupt();
      thread.join();
    }
  }

  private static void pools() throws Exception {
    try (ThreadPoolExecutor pool = (ThreadPoolExecutor) Executors.newFixedThreadPool(3)) {
      CountDownLatch started = new CountDownLatch(3);
      CountDownLatch end = new CountDownLatch(1);
      for (int task = 0; task < 20; task++) {
        var _ =
            pool.submit(
                () -> {
                  started.countDown();
                  end.await();
                  return 0;
                });
      }
      started.await();
      say("pool", pool.getActiveCount(), pool.getQueue().size());
      end.countDown();
    }
    try (ExecutorService pool = Executors.newSingleThreadExecutor()) {
      say("worker", pool.submit(() -> describe(Thread.currentThread())).get());
    }
  }

  private static String on(Callable<?> work) throws Exception {
    FutureTask<String> task = new FutureTask<>(() -> outcome(work));
    finish(new Thread(task));
    return task.get();
  }

  static void finish(Thread thread) throws InterruptedException {
    thread.start();
    thread.join();
  }

  private static String outcome(Callable<?> work) {
    try {
      return String.valueOf(work.call());
    } catch (Exception failure) {
      return failure.getClass().getSimpleName();
    }
  }

  private static String current() {
    return Thread.currentThread().getName();
  }

  private static String describe(Thread thread) {
    return "%s daemon=%b priority=%d group=%s"
        .formatted(
            thread.getName(),
            thread.isDaemon(),
            thread.getPriority(),
            thread.getThreadGroup().getName());
  }

  static void say(Object... words) {
    List<String> line = new ArrayList<>();
    for (Object word : words) {
      line.add(String.valueOf(word));
    }
    System.out.println(String.join(" ", line));
  }
}
