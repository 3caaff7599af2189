package io.lazyloop.threads;

import java.io.Serializable;
import java.lang.module.ModuleFinder;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ThreadFactory;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Makes a thread in each way, and prints whether it is green. Takes a jar of {@link Maker}. */
@SuppressWarnings({"UnnecessaryLambda", "AssignmentExpression"})
final class Kinds {
  private static final Map<Thread, Boolean> GREEN = new ConcurrentHashMap<>();
  private static final Runnable REPORT = () -> GREEN.put(Thread.currentThread(), isGreen());

  private Kinds() {}

  public static void main(String[] arguments) throws Exception {
    constructions(arguments.length);
    pools();
    otherLoaders(Path.of(arguments[0]));
  }

  /** Only the bottom of its stack gives a converted thread away. */
  static boolean isGreen() {
    StackTraceElement[] frames = new Throwable().getStackTrace();
    return frames[frames.length - 1].getClassName().equals("java.lang.VirtualThread");
  }

  private static void constructions(int one) throws Exception {
    show("new", new Thread(REPORT));
    show("branch in the arguments", new Thread(one > 0 ? REPORT : null, one > 1 ? "a" : "b"));
    show("nested", new Thread(new Thread(REPORT), new Thread("inner").getName()));
    show("reference", ((ThreadFactory) Thread::new).newThread(REPORT));
    BiFunction<Runnable, String, Thread> named = Thread::new;
    show("reference with a name", named.apply(REPORT, "named"));
    show("builder", Thread.ofPlatform().unstarted(REPORT));
    show("builder's factory", Thread.ofPlatform().factory().newThread(REPORT));
    Subclass subclass = new Subclass();
    show("argument of super", subclass.inner);
    show("subclass", subclass);
    show("large stack", new Thread(null, REPORT, "deep", 64 << 20));
    show("reflection", Thread.class.getConstructor(Runnable.class).newInstance(REPORT));
    show("serializable", ((ThreadFactory & Serializable) Thread::new).newThread(REPORT));
    show("other class", Other.thread());
  }

  private static void pools() throws Exception {
    showWorker("cached pool", Executors.newCachedThreadPool());
    showWorker("scheduled pool", Executors.newScheduledThreadPool(1));
    showWorker("custom factory", Executors.newSingleThreadExecutor(task -> new Thread(task, "x")));
    showWorker("other class's pool", Other.pool());
    try (ForkJoinPool pool = new ForkJoinPool(1)) {
      pool.execute(() -> print("fork-join", isGreen()));
      while (!pool.isQuiescent()) {
        Thread.sleep(1);
      }
    }
  }

  private static void otherLoaders(Path jar) throws Exception {
    try (URLClassLoader isolated = new URLClassLoader(new URL[] {jar.toUri().toURL()}, null)) {
      show("isolated loader", maker(isolated).apply(REPORT));
    }
    ModuleLayer boot = ModuleLayer.boot();
    var modules =
        boot.configuration().resolve(ModuleFinder.of(jar), ModuleFinder.of(), Set.of("maker"));
    ClassLoader loader = boot.defineModulesWithOneLoader(modules, null).findLoader("maker");
    show("named module", maker(loader).apply(REPORT));
  }

  @SuppressWarnings("unchecked")
  private static Function<Runnable, Thread> maker(ClassLoader loader) throws Exception {
    return (Function<Runnable, Thread>)
        loader.loadClass("io.lazyloop.threads.Maker").getConstructor().newInstance();
  }

  private static void showWorker(String way, ExecutorService pool) throws Exception {
    try (pool) {
      print(way, pool.submit(Kinds::isGreen).get());
    }
  }

  private static void show(String way, Thread thread) throws InterruptedException {
    thread.start();
    thread.join();
    print(way, GREEN.get(thread));
  }

  private static void print(String way, boolean green) {
    System.out.println((green ? "green: " : "platform: ") + way);
  }

  private static final class Subclass extends Thread {
    final Thread inner;

    Subclass() {
      Thread made;
      super(REPORT, (made = new Thread(REPORT)).getName());
      inner = made;
    }
  }

  /** For a pattern to leave out, or to select alone. */
  static final class Other {
    private Other() {}

    static Thread thread() {
      return new Thread(REPORT);
    }

    static ExecutorService pool() {
      return Executors.newCachedThreadPool();
    }
  }
}
