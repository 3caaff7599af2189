package io.lazyloop.frameworks.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.testkit.ChildProcess;
import io.lazyloop.testkit.Prerequisites;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Starts applications under the packaged agent, and checks where each request of a test ran. */
abstract class UnderAgent {
  static final String AGENT = "-javaagent:" + Checkout.AGENT + "=strict=true";
  static final String ON_A_CARRIER = "VirtualThread\\[.*@lazyloop-carrier-\\d+";
  static final int CLIENTS = 64;

  /** One request of many. */
  interface Call<T> {
    T make(int number) throws Exception;
  }

  final HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  Rig rig;

  @BeforeEach
  void openRig() throws IOException {
    rig = new Rig();
  }

  @AfterEach
  void closeRig() throws IOException {
    http.shutdownNow();
    rig.close();
  }

  /** Returns the JVM option that points at the store, which must be installed. */
  String start(Store store) throws Exception {
    Prerequisites.require(store.isInstalled(), store.howToInstall());
    return store.start(rig);
  }

  Server start(Application application, String... jvmOptions) throws Exception {
    // These JVMs live for seconds, which the second compiler would only lengthen.
    List<String> options = new ArrayList<>(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    options.addAll(List.of(jvmOptions));
    return application.start(rig, application.name(), options);
  }

  String get(Server server, String path) throws Exception {
    return new String(send(HttpRequest.newBuilder(server.uri(path))), UTF_8);
  }

  /** Fails unless the answer is a success that came from one of lazyloop's carriers. */
  byte[] send(HttpRequest.Builder request) throws Exception {
    request.header("Served-By", "?").timeout(Duration.ofSeconds(30));
    var response = http.send(request.build(), BodyHandlers.ofByteArray());
    assertThat(response.statusCode()).isEqualTo(200);
    assertThat(response.headers().firstValue("Served-By").orElseThrow()).matches(ON_A_CARRIER);
    return response.body();
  }

  /** Many clients send bodies of their own, a few larger than any socket buffer starts. */
  void assertEchoes(Server server, String path) throws Exception {
    fromManyClients(
        2 * CLIENTS,
        number -> {
          byte[] body = new byte[number % 32 == 0 ? 2_000_000 : 1 + number * number];
          new Random(number).nextBytes(body);
          var post =
              HttpRequest.newBuilder(server.uri(path)).POST(BodyPublishers.ofByteArray(body));
          return assertThat(send(post)).as("body %d", number).isEqualTo(body);
        });
  }

  void assertServesItems(Server server) throws Exception {
    fromManyClients(
        5 * CLIENTS, id -> assertThat(get(server, "/items/" + id)).isEqualTo("item " + id));
  }

  /** The process ends when asked, and has logged nothing about a failure. */
  void assertStopsCleanly(Server server) throws IOException {
    http.shutdownNow();
    assertThat(server.stop()).as("ended when asked").isTrue();
    assertThat(server.output()).doesNotContain("\tat ", "ERROR", "SEVERE");
  }

  static <T> List<T> fromManyClients(int calls, Call<T> call) throws Exception {
    List<Callable<T>> all =
        IntStream.range(0, calls).<Callable<T>>mapToObj(number -> () -> call.make(number)).toList();
    try (var clients = Executors.newFixedThreadPool(CLIENTS)) {
      List<T> results = new ArrayList<>();
      for (Future<T> result : clients.invokeAll(all)) {
        results.add(result.get());
      }
      return results;
    }
  }

  /** Asserts that there are threads with such a name, and whether they are green. */
  void assertKind(Server server, String name, boolean green) throws Exception {
    assertThat(threadDump(server).lines().filter(line -> line.matches("#\\d+ \"" + name + "\".*")))
        .isNotEmpty()
        .allSatisfy(line -> assertThat(line.contains(" virtual ")).as(line).isEqualTo(green));
  }

  private String threadDump(Server server) throws Exception {
    Path dump = rig.folder().resolve("threads.txt");
    String pid = Long.toString(server.process().pid());
    rig.run(
        ChildProcess.tool("jcmd", pid, "Thread.dump_to_file", "-overwrite", dump.toString()), "");
    return Files.readString(dump);
  }
}
