package io.lazyloop.threads;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.lazyloop.testkit.ChildJvm;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodySubscribers;
import java.util.List;
import java.util.concurrent.Executors;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rows that need no real library in the table of libraries' I/O threads. */
class LibraryThreadsIT {
  @ParameterizedTest
  @CsvSource({
    "auto,     virtual, green,    green",
    "auto,     none,    platform, platform",
    "platform, virtual, platform, platform",
  })
  void theyJoinTheLoopsOnlyBesideVirtualThreads(
      String option, String executor, String dispatcher, String selector) throws Exception {
    var agent =
        List.of(
            "-javaagent:target/lazyloop.jar=strict=true,io-threads=" + option,
            // From JDK 26 on, the selector is otherwise a virtual thread anyway.
            "-Djdk.internal.httpclient.tcp.selector.useVirtualThreads=never");
    assertThat(ChildJvm.run(agent, Exchange.class, executor).succeeded().lines())
        .containsExactly(
            "body handled on a worker: true",
            "dispatcher: " + dispatcher,
            "selector: " + selector,
            "left: 0");
  }

  @Test
  void oneThatRunsOthersCodeStaysOnceTheApplicationUsesNativeCode() throws Exception {
    var agent = List.of("-javaagent:target/lazyloop.jar=strict=true");
    assertThat(ChildJvm.run(agent, Pools.class).succeeded().lines())
        .containsExactly("green before: true", "green after: false");
  }

  static final class Pools {
    @SuppressWarnings("restricted")
    public static void main(String[] arguments) throws Exception {
      System.out.println("green before: " + newPoolIsGreen());
      var _ = Linker.nativeLinker().downcallHandle(FunctionDescriptor.ofVoid());
      System.out.println("green after: " + newPoolIsGreen());
    }

    private static boolean newPoolIsGreen() throws Exception {
      try (var pool = Executors.newSingleThreadExecutor(new QueuedThreadPool())) {
        return pool.submit(Kinds::isGreen).get();
      }
    }
  }

  static final class Exchange {
    public static void main(String[] arguments) throws Exception {
      var server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
      HttpClient.Builder builder = HttpClient.newBuilder();
      if (arguments[0].equals("virtual")) {
        builder.executor(Executors.newVirtualThreadPerTaskExecutor());
        server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
      }
      server.createContext("/", exchange -> exchange.sendResponseHeaders(200, -1));
      server.start();
      URI uri = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
      try (HttpClient client = builder.build()) {
        HttpResponse.BodyHandler<String> threadName =
            _ -> BodySubscribers.replacing(Thread.currentThread().getName());
        String name = client.send(HttpRequest.newBuilder(uri).build(), threadName).body();
        System.out.println("body handled on a worker: " + !name.contains("SelectorManager"));
        System.out.println("dispatcher: " + kind(named("HTTP-Dispatcher").getFirst()));
        System.out.println("selector: " + kind(named("SelectorManager").getFirst()));
      }
      server.stop(0);
      System.out.println(
          "left: " + (named("HTTP-Dispatcher").size() + named("SelectorManager").size()));
    }

    private static List<Thread> named(String ending) {
      return Thread.getAllStackTraces().keySet().stream()
          .filter(thread -> thread.getName().endsWith(ending))
          .toList();
    }

    /** Nothing measures a converted thread's user time. */
    private static String kind(Thread thread) {
      return ManagementFactory.getThreadMXBean().getThreadUserTime(thread.threadId()) < 0
          ? "green"
          : "platform";
    }
  }
}
