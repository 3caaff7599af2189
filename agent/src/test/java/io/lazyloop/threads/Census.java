package io.lazyloop.threads;

import java.lang.reflect.Method;
import java.util.Map;
import java.util.Timer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;

/** Starts threads of each kind, and prints how the counts changed. Needs {@code java.lang} open. */
final class Census {
  private Census() {}

  public static void main(String[] arguments) throws Exception {
    Class<?> census = census();
    Map<?, ?> before = (Map<?, ?>) census.getMethod("stayed").invoke(null);
    new Thread().start();
    Thread.ofPlatform().start(() -> {});
    Thread.startVirtualThread(() -> {});
    new Thread().setName("never started");
    new Thread() {}.start();
    new Thread(null, null, "deep", 64 << 20).start();
    Kinds.Other.thread().start();
    try (ExecutorService pool = Kinds.Other.pool()) {
      pool.execute(() -> {});
    }
    new Timer().cancel();
    try (ForkJoinPool pool = new ForkJoinPool(1)) {
      CompletableFuture.runAsync(() -> {}, pool).join();
    }
    System.out.println("GREEN " + census.getMethod("green").invoke(null));
    ((Map<?, ?>) census.getMethod("stayed").invoke(null))
        .forEach(
            (reason, count) ->
                System.out.println(reason + " " + ((Long) count - (Long) before.get(reason))));
  }

  private static Class<?> census() throws Exception {
    Class<?> carrier =
        Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().startsWith("lazyloop-carrier"))
            .findAny()
            .orElseThrow()
            .getClass();
    Class<?> census = Class.forName(carrier.getModule(), "io.lazyloop.agent.threads.ThreadCensus");
    Method export = Module.class.getDeclaredMethod("implAddExports", String.class);
    export.setAccessible(true);
    export.invoke(census.getModule(), census.getPackageName());
    return census;
  }
}
