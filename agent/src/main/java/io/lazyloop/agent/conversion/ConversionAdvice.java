package io.lazyloop.agent.conversion;

import io.lazyloop.agent.jdk.JdkClasses;
import io.lazyloop.agent.jdk.ThreadAccess;
import io.lazyloop.agent.jdk.ThreadFields;
import io.lazyloop.agent.jdk.ThreadSnapshot;
import io.lazyloop.agent.threads.StandInCarrier;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells {@code top} which option would make a running platform thread green, or why none would. It
 * follows the rules of {@link Conversion}, but judges afterwards, by the thread's class and task.
 */
public final class ConversionAdvice {
  public static final String NATIVE_LOOP = "nothing: it waits in Netty's native transport";

  private static final String SYSTEM = "nothing: the JDK's or lazyloop's own";

  /** The JVM's first thread. No option is read before it runs. */
  private static final String MAIN = "main";

  private ConversionAdvice() {}

  public static String about(Thread thread) {
    Class<?> type = thread.getClass();
    Runnable task = ThreadFields.task(thread);
    if (thread instanceof ForkJoinWorkerThread) {
      return "nothing: a fork-join worker";
    }
    if (Conversion.wantsLargeStack(thread)) {
      return "nothing: it asked for a large stack";
    }
    if (StandInCarrier.isOwnCarrier(thread)) {
      return thread instanceof StandInCarrier
          ? "nothing: exclude the scheduler that it carries for"
          : "nothing: it carries the program's own virtual threads";
    }
    if (isNativeLoop(thread, task)) {
      return NATIVE_LOOP;
    }
    if (!Conversion.convertsLibraries() && LibraryThreads.includes(thread)) {
      return "io-threads=auto";
    }
    if (type == Thread.class && task == null) {
      return ThreadAccess.name(thread).equals(MAIN) ? "nothing: the main thread" : SYSTEM;
    }
    if (type == Thread.class ? isSystemTask(task) : SystemCode.includes(type)) {
      return SYSTEM;
    }
    Selection selection = Conversion.selection();
    if (type == Thread.class) {
      // Nothing records who made a plain thread, so no narrower pattern is certain.
      return selection != null && selection.includesAll() ? missed(task) : "threads=all";
    }
    if (selection == null || !selection.includes(type.getName())) {
      return "threads="
          + (type.getPackageName().isEmpty() ? type.getName() : type.getPackageName());
    }
    return selection.includesSubclasses() ? missed(task) : "threads without -subclasses";
  }

  /** Why a thread stayed although the option covers it. */
  private static String missed(@Nullable Runnable task) {
    return isNettys(task)
        ? "nothing: Netty also uses a native transport"
        : "nothing: made before the agent, or by the JDK";
  }

  /** The tasks of {@code java.util.concurrent} only wrap their caller's. */
  private static boolean isSystemTask(@Nullable Object task) {
    Object factory = JdkClasses.factoryOfWorker(task);
    Object origin = factory != null ? factory : task;
    return origin != null
        && SystemCode.includes(origin.getClass())
        && !JdkClasses.makesThreadsForCallers(origin.getClass().getPackageName());
  }

  /** Takes only the stacks of Netty's threads, as a server may have thousands of others. */
  private static boolean isNativeLoop(Thread thread, @Nullable Runnable task) {
    ThreadSnapshot now = isNettys(task) ? ThreadSnapshot.of(thread) : null;
    return now != null
        && Stream.of(now.frames())
            .anyMatch(
                frame -> frame.getClassName().matches(".*\\.channel\\.(epoll|kqueue|uring)\\..*"));
  }

  private static boolean isNettys(@Nullable Runnable task) {
    return task != null && task.getClass().getName().contains(".netty.");
  }
}
