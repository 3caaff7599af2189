package io.lazyloop.threads;

import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.io.Serializable;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.lang.module.ModuleFinder;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ThreadFactory;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/** Makes a thread in each way, and prints whether it is green. Takes a jar of {@link Maker}. */
@SuppressWarnings({"UnnecessaryLambda", "AssignmentExpression"})
final class Kinds {
  private static final Runnable NOTHING = () -> {};
  private static final ClassDesc THREAD = ClassDesc.of("java.lang.Thread");

  private Kinds() {}

  public static void main(String[] arguments) throws Exception {
    constructions(arguments.length);
    pools();
    otherLoaders(Path.of(arguments[0]));
    otherCompilers();
  }

  private static void constructions(int one) throws Exception {
    show("new", new Thread(NOTHING));
    show("branch in the arguments", new Thread(one > 0 ? NOTHING : null, one > 1 ? "a" : "b"));
    show("nested", new Thread(new Thread(NOTHING), new Thread("inner").getName()));
    show("reference", ((ThreadFactory) Thread::new).newThread(NOTHING));
    BiFunction<Runnable, String, Thread> named = Thread::new;
    show("reference with a name", named.apply(NOTHING, "named"));
    show("builder", Thread.ofPlatform().unstarted(NOTHING));
    show("builder's factory", Thread.ofPlatform().factory().newThread(NOTHING));
    Subclass subclass = new Subclass();
    show("argument of super", subclass.inner);
    show("subclass", subclass);
    show("large stack", new Thread(null, NOTHING, "deep", 64 << 20));
    show("reflection", Thread.class.getConstructor(Runnable.class).newInstance(NOTHING));
    show("serializable", ((ThreadFactory & Serializable) Thread::new).newThread(NOTHING));
    show("other class", Other.thread());
  }

  private static void pools() throws Exception {
    showWorker("cached pool", Executors.newCachedThreadPool());
    showWorker("scheduled pool", Executors.newScheduledThreadPool(1));
    showWorker("custom factory", Executors.newSingleThreadExecutor(task -> new Thread(task, "x")));
    showWorker("other class's pool", Other.pool());
    try (ForkJoinPool pool = new ForkJoinPool(1)) {
      pool.execute(() -> print("fork-join", Thread.currentThread()));
      while (!pool.isQuiescent()) {
        Thread.sleep(1);
      }
    }
  }

  private static void otherLoaders(Path jar) throws Exception {
    try (URLClassLoader isolated = new URLClassLoader(new URL[] {jar.toUri().toURL()}, null)) {
      show("isolated loader", maker(isolated).apply(NOTHING));
    }
    ModuleLayer boot = ModuleLayer.boot();
    var modules =
        boot.configuration().resolve(ModuleFinder.of(jar), ModuleFinder.of(), Set.of("maker"));
    ClassLoader loader = boot.defineModulesWithOneLoader(modules, null).findLoader("maker");
    show("named module", maker(loader).apply(NOTHING));
  }

  @SuppressWarnings("unchecked")
  private static Function<Runnable, Thread> maker(ClassLoader loader) throws Exception {
    return (Function<Runnable, Thread>)
        loader.loadClass("io.lazyloop.threads.Maker").getConstructor().newInstance();
  }

  private static void otherCompilers() throws Exception {
    show(
        "class file without frames",
        generated(
            "Old",
            ClassFile.JAVA_5_VERSION,
            code -> code.new_(THREAD).dup().invokespecial(THREAD, INIT_NAME, MTD_void).areturn()));
    show(
        "kept in a local",
        generated(
            "Stored",
            ClassFile.JAVA_25_VERSION,
            code ->
                code.new_(THREAD)
                    .dup()
                    .astore(0)
                    .invokespecial(THREAD, INIT_NAME, MTD_void)
                    .aload(0)
                    .areturn()));
  }

  private static Thread generated(String name, int version, Consumer<CodeBuilder> body)
      throws Exception {
    byte[] classFile =
        ClassFile.of()
            .build(
                ClassDesc.of(Kinds.class.getPackageName(), name),
                type ->
                    type.withVersion(version, 0)
                        .withMethodBody(
                            "make", MethodTypeDesc.of(THREAD), ACC_PUBLIC | ACC_STATIC, body));
    return (Thread) MethodHandles.lookup().defineClass(classFile).getMethod("make").invoke(null);
  }

  private static void showWorker(String way, ExecutorService pool) throws Exception {
    try (pool) {
      Callable<Thread> self = Thread::currentThread;
      print(way, pool.submit(self).get());
    }
  }

  private static void show(String way, Thread thread) throws InterruptedException {
    thread.start();
    thread.join();
    print(way, thread);
  }

  private static void print(String way, Thread thread) {
    System.out.println((thread.isVirtual() ? "green: " : "platform: ") + way);
  }

  private static final class Subclass extends Thread {
    final Thread inner;

    Subclass() {
      Thread made;
      super((made = new Thread(NOTHING)).getName());
      inner = made;
    }
  }

  /** For a pattern to leave out, or to select alone. */
  static final class Other {
    private Other() {}

    static Thread thread() {
      return new Thread(NOTHING);
    }

    static ExecutorService pool() {
      return Executors.newCachedThreadPool();
    }
  }
}
