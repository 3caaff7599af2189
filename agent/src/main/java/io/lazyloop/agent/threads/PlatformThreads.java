package io.lazyloop.agent.threads;

import static java.util.Objects.requireNonNull;

import io.lazyloop.agent.jdk25.ConvertedThreads;
import io.lazyloop.agent.threads.ThreadCensus.Reason;
import io.lazyloop.internal.io.HookResult;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ForkJoinWorkerThread;
import org.jspecify.annotations.Nullable;

/** The {@code threads} option: its start, and the handlers of its hooks in the JDK. */
public final class PlatformThreads {
  private static final ConvertedThreads CONVERTER = new ConvertedThreads();
  private static final KeepAlive KEEP_ALIVE = new KeepAlive(rootGroup());

  /**
   * The JDK's thread factories that selected code made. A pool's threads belong to whoever made the
   * pool, not to whoever happens to submit a task. Written by any thread, never under a loop.
   */
  private static final Set<Object> SELECTED_FACTORIES =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  /** Written once, before any hook is live. */
  private static @Nullable Selection selection;

  private PlatformThreads() {}

  /** Prepares the handlers. No thread is converted until the hooks are switched on. */
  public static void prepare(String option) throws ReflectiveOperationException {
    selection = new Selection(option);
    // Starting a spare carrier runs these classes, and must not wait for them to load.
    MethodHandles.lookup().ensureInitialized(Creators.class);
    MethodHandles.lookup().ensureInitialized(ThreadCensus.class);
    ConversionStub.define(CONVERTER);
  }

  /** From now on, selected classes are rewritten as they load. */
  public static void rewriteClasses(Instrumentation instrumentation) {
    // A retransforming transformer runs after coverage agents, which identify a class by its bytes.
    instrumentation.addTransformer(new Rewriter(requireNonNull(selection)), true);
  }

  public static void factoryMade(Object factory) {
    if (callerIsSelected()) {
      SELECTED_FACTORIES.add(factory);
    }
  }

  public static @Nullable Thread fromFactory(Thread made, Object factory) {
    return SELECTED_FACTORIES.contains(factory) ? CONVERTER.apply(made) : null;
  }

  public static @Nullable Thread fromBuilder(Thread made) {
    return callerIsSelected() ? CONVERTER.apply(made) : null;
  }

  /** Answers false (0) for a converted thread, so that the JDK treats it as a platform thread. */
  public static int isVirtual(Thread thread) {
    return ConvertedThreads.isConverted(thread) ? 0 : HookResult.PASS;
  }

  /** Skips the call that would set the priority of a converted thread's carrier. */
  public static boolean skipsNativePriority(Thread thread) {
    return ConvertedThreads.isConverted(thread);
  }

  /**
   * A direct call of {@code run} runs a platform thread's task, and nothing on a virtual thread.
   */
  public static void run(Thread virtual) {
    Runnable task = ConvertedThreads.isConverted(virtual) ? ConvertedThreads.task(virtual) : null;
    if (task != null) {
      task.run();
    }
  }

  /** The JDK follows this with {@link #ended} exactly once, also if the start fails. */
  public static void starts(Thread virtual) {
    if (ConvertedThreads.isConverted(virtual)) {
      ThreadCensus.countGreen();
      if (!virtual.isDaemon()) {
        ConvertedThreads.markKeepsJvmAlive(virtual);
        KEEP_ALIVE.hold();
      }
    }
  }

  public static void ended(Thread virtual) {
    if (ConvertedThreads.isConverted(virtual) && ConvertedThreads.keepsJvmAlive(virtual)) {
      KEEP_ALIVE.release();
    }
  }

  public static void startsOnPlatform(Thread thread) {
    ThreadCensus.countStayed(reason(thread));
  }

  private static Reason reason(Thread thread) {
    Class<?> type = thread.getClass();
    if (thread instanceof ForkJoinWorkerThread) {
      return Reason.FORK_JOIN;
    }
    if (type != Thread.class) {
      return Creators.isSystem(type) ? Reason.JVM : Reason.SUBCLASS;
    }
    // The thread's creator is not recorded, so this judges by the code that starts it.
    if (Creators.isSystem(Creators.current())) {
      return Reason.JVM;
    }
    return ConvertedThreads.wantsLargeStack(thread) ? Reason.LARGE_STACK : Reason.NOT_SELECTED;
  }

  private static boolean callerIsSelected() {
    Class<?> creator = Creators.current();
    return !Creators.isSystem(creator) && requireNonNull(selection).includes(creator.getName());
  }

  /** The keeper stays out of the application's groups, whose threads it may count or wait for. */
  private static ThreadGroup rootGroup() {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    return root;
  }
}
