package io.lazyloop.agent.conversion;

import static java.util.Objects.requireNonNull;

import io.lazyloop.agent.jdk.IoInternals;
import io.lazyloop.agent.jdk.ThreadFields;
import io.lazyloop.agent.jdk.ThreadUsers;
import io.lazyloop.agent.jdk.hooks.Feature;
import io.lazyloop.agent.jdk.hooks.HookInstaller;
import io.lazyloop.agent.jdk.hooks.ThreadStub;
import io.lazyloop.agent.threads.ThreadCensus;
import io.lazyloop.agent.threads.ThreadCensus.Reason;
import io.lazyloop.agent.threads.Twin;
import io.lazyloop.internal.io.Io;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ForkJoinWorkerThread;
import org.jspecify.annotations.Nullable;

/**
 * Decides which platform threads get a {@link Twin}: those of the code that the {@code threads}
 * option selects, as they are made, and {@link LibraryThreads}, as they start.
 */
public final class Conversion {
  /** A green thread has its carrier's stack, and no usual {@code -Xss} is smaller than this. */
  private static final long LARGEST_STACK_BYTES = 256 * 1024;

  /**
   * The JDK's thread factories that selected code made. A pool's threads belong to whoever made the
   * pool, not to whoever happens to submit a task. Written by any thread, never under a loop.
   */
  private static final Set<Object> SELECTED_FACTORIES =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  // Both are written once, before any hook is live. The selection is null if its option is off.
  private static @Nullable Selection selection;
  private static boolean convertsLibraries;

  /** Written once by the thread that starts the agent, and null if no thread can be converted. */
  private static volatile @Nullable Rewriter rewriter;

  private Conversion() {}

  /** Prepares the handlers. No thread is converted until the hooks are switched on. */
  public static void prepare(Map<String, String> options) throws ReflectiveOperationException {
    convertsLibraries = "auto".equals(options.get("io-threads"));
    String threads = options.getOrDefault("threads", "off");
    if (!threads.equals("off")) {
      selection = new Selection(threads);
      Io.initialize(Creators.class);
    }
    Io.initialize(Twin.class); // Every wait for I/O asks it whether the thread is converted.
    if (convertsLibraries || selection != null) {
      Twin.loadClasses();
      Io.initialize(LibraryThreads.class, IoInternals.Channels.class);
      ThreadStub.define(new CurrentThread());
    }
  }

  static @Nullable Selection selection() {
    return selection;
  }

  static boolean convertsLibraries() {
    return convertsLibraries;
  }

  /** From now on, the code that may run on a converted thread knows it by its original. */
  public static void rewriteClasses(Instrumentation instrumentation, HookInstaller hooks)
      throws UnmodifiableClassException, ClassNotFoundException {
    if (selection == null && (!convertsLibraries || !hooks.has(Feature.IO_THREADS))) {
      return;
    }
    // A transformer must not load the classes that it needs.
    Io.initialize(SystemCode.class, ThreadUsers.class, StayingLoops.class, ConstantPool.class);
    Rewriter installed = new Rewriter(instrumentation);
    installed.install();
    if (selection != null) {
      installed.complete();
    }
    rewriter = installed;
  }

  /** A library's thread stays on the platform if a class that came earlier refuses the change. */
  private static boolean completeRewriting() {
    Rewriter installed = rewriter;
    try {
      return installed != null && installed.complete();
    } catch (UnmodifiableClassException | RuntimeException | LinkageError refused) {
      return false;
    }
  }

  /** A platform thread has been constructed, but for its subclass's part. */
  @SuppressWarnings("ReferenceEquality")
  public static void constructed(Thread thread) {
    Class<?> type = thread.getClass();
    if (thread == Thread.currentThread()) {
      return; // Native code is attaching a thread that already runs.
    }
    boolean selected =
        type == Thread.class
            ? isSelected(Creators.ofConstruction())
            : requireNonNull(selection).includesSubclasses()
                && !(thread instanceof ForkJoinWorkerThread)
                && isSelected(type);
    if (selected) {
      select(thread);
    }
  }

  public static void factoryMade(Object factory) {
    if (isSelected(Creators.current())) {
      SELECTED_FACTORIES.add(factory);
    }
  }

  public static void fromFactory(Thread made, Object factory) {
    if (SELECTED_FACTORIES.contains(factory)) {
      select(made);
    }
  }

  public static void fromBuilder(Thread made) {
    if (isSelected(Creators.current())) {
      select(made);
    }
  }

  private static boolean isSelected(Class<?> creator) {
    return !SystemCode.includes(creator) && requireNonNull(selection).includes(creator.getName());
  }

  private static void select(Thread thread) {
    if (!wantsLargeStack(thread)) {
      Twin.select(thread);
    }
  }

  static boolean wantsLargeStack(Thread thread) {
    return ThreadFields.stackSize(thread) > LARGEST_STACK_BYTES;
  }

  /** Returns false if the JVM is to start the thread on the platform. */
  public static boolean start(Thread thread) {
    Twin twin = Twin.ofSelected(thread);
    Reason staying = twin == null ? null : StayingLoops.ofStartingThread();
    if (twin == null
        && convertsLibraries
        && LibraryThreads.includes(thread)
        && !isExcluded(thread)) {
      twin = wantsLargeStack(thread) || !completeRewriting() ? null : Twin.select(thread);
    }
    if (twin != null && staying == null && twin.start()) {
      ThreadCensus.countGreen();
      return true;
    }
    if (twin != null) {
      twin.deselect();
    }
    if (selection != null) {
      ThreadCensus.countStayed(staying != null ? staying : reasonToStay(thread));
    }
    return false;
  }

  /** What the selection excludes stays on the platform, even if it is a library's thread. */
  private static boolean isExcluded(Thread thread) {
    Class<?> type = thread.getClass();
    return selection != null
        && (selection.excludes(type.getName())
            || selection.excludes(LibraryThreads.classOf(ThreadFields.task(thread)))
            || !(selection.includesSubclasses() || SystemCode.includes(type)));
  }

  private static Reason reasonToStay(Thread thread) {
    Class<?> type = thread.getClass();
    if (thread instanceof ForkJoinWorkerThread) {
      return Reason.FORK_JOIN;
    }
    // A plain thread's creator is not recorded, so this judges by the code that starts it.
    if (SystemCode.includes(type == Thread.class ? Creators.current() : type)) {
      return Reason.JVM;
    }
    if (wantsLargeStack(thread)) {
      return Reason.LARGE_STACK;
    }
    return type != Thread.class && isSelected(type) ? Reason.SUBCLASS : Reason.NOT_SELECTED;
  }
}
