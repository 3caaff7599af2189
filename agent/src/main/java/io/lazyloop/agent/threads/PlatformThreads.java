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
  private static final ConvertedThreads STAND_INS = new ConvertedThreads();
  private static final KeepAlive KEEPER = new KeepAlive(rootGroup());

  /**
   * The JDK's thread factories that selected code made. A pool's threads belong to whoever made the
   * pool, not to whoever happens to submit a task. Written by any thread, never under a loop.
   */
  private static final Set<Object> SELECTED_FACTORIES =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  /** Written once, before any hook is live. */
  private static @Nullable Selection selection;

  private PlatformThreads() {}

  /** Readies the handlers, and changes nothing yet. */
  public static void prepare(String option) throws ReflectiveOperationException {
    selection = new Selection(option);
    // Relief starts carriers through these, and must not wait for a class.
    MethodHandles.lookup().ensureInitialized(Creators.class);
    MethodHandles.lookup().ensureInitialized(ThreadCensus.class);
    ConversionStub.define(STAND_INS);
  }

  /** From now on, selected classes are rewritten as they load. */
  public static void rewriteClasses(Instrumentation instrumentation) {
    // Able to retransform, and so run after coverage agents, which identify a class by its bytes.
    instrumentation.addTransformer(new Rewriter(requireNonNull(selection)), true);
  }

  public static void factoryMade(Object factory) {
    if (callerIsSelected()) {
      SELECTED_FACTORIES.add(factory);
    }
  }

  public static @Nullable Thread fromFactory(Thread made, Object factory) {
    return SELECTED_FACTORIES.contains(factory) ? STAND_INS.apply(made) : null;
  }

  public static @Nullable Thread fromBuilder(Thread made) {
    return callerIsSelected() ? STAND_INS.apply(made) : null;
  }

  /** Answers false for a stand-in, so that the JDK's code goes on to use its holder. */
  public static int isVirtual(Thread thread) {
    return ConvertedThreads.isStandIn(thread) ? 0 : HookResult.PASS;
  }

  /** The JVM would give the priority to the carrier. */
  public static boolean skipsNativePriority(Thread thread) {
    return ConvertedThreads.isStandIn(thread);
  }

  /**
   * A direct call of {@code run} runs a platform thread's task, and nothing on a virtual thread.
   */
  public static void run(Thread virtual) {
    Runnable task = ConvertedThreads.isStandIn(virtual) ? ConvertedThreads.task(virtual) : null;
    if (task != null) {
      task.run();
    }
  }

  /** The JDK follows this with {@link #ended} exactly once, also if the start fails. */
  public static void starts(Thread virtual) {
    if (ConvertedThreads.isStandIn(virtual)) {
      ThreadCensus.countGreen();
      if (!virtual.isDaemon()) {
        ConvertedThreads.markHoldsJvm(virtual);
        KEEPER.hold();
      }
    }
  }

  public static void ended(Thread virtual) {
    if (ConvertedThreads.isStandIn(virtual) && ConvertedThreads.holdsJvm(virtual)) {
      KEEPER.release();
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
    // Who constructed it is not recorded. Its starter is nearly always on the same side.
    if (Creators.isSystem(Creators.current())) {
      return Reason.JVM;
    }
    return ConvertedThreads.wantsLargeStack(thread) ? Reason.LARGE_STACK : Reason.NOT_SELECTED;
  }

  private static boolean callerIsSelected() {
    Class<?> creator = Creators.current();
    return !Creators.isSystem(creator) && requireNonNull(selection).includes(creator.getName());
  }

  /** Outside the application's groups, which it may count or wait to see empty. */
  private static ThreadGroup rootGroup() {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    return root;
  }
}
