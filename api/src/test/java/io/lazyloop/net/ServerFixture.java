package io.lazyloop.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.Lane;
import io.lazyloop.LaneBuilder;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;

/** A server under test that echoes lines, and holds its slot on the line "hold". */
abstract class ServerFixture {
  final ServerBuilder builder = Server.builder();
  final CountDownLatch release = new CountDownLatch(1);
  final Semaphore holding = new Semaphore(0);
  private final List<Socket> clients = new CopyOnWriteArrayList<>();
  volatile Server server;
  Lane lane;

  void useLane(LaneBuilder settings) {
    lane = settings.build();
    builder.lane(lane);
  }

  void start() throws IOException {
    start(this::echoLine);
  }

  void start(Server.Handler handler) throws IOException {
    server = builder.start(Loopback.ANY_PORT, handler);
  }

  void echoLine(Connection client) throws IOException, InterruptedException {
    String line = client.readLine(1 << 16);
    if (line.equals("hold")) {
      holding.release();
      release.await();
    }
    client.write(line + "\n");
  }

  Socket connect(String request) throws IOException {
    var client = new Socket(server.address().getAddress(), server.address().getPort());
    clients.add(client);
    Loopback.send(client, request);
    return client;
  }

  Socket connectAndHold() throws IOException, InterruptedException {
    Socket client = connect("hold\n");
    holding.acquire();
    return client;
  }

  /** A connection that has had one answer. */
  Socket connectIdle() throws IOException {
    Socket client = connect("hello\n");
    assertThat(Loopback.readLine(client)).isEqualTo("hello");
    return client;
  }

  @AfterEach
  void everythingEndsOnceTheClientsLeave() throws Exception {
    release.countDown();
    for (Socket client : clients) {
      client.close();
    }
    server.shutdown();
    assertThat(server.awaitTermination(Loopback.LONG)).isTrue();
    assertThat(server.connectionCount()).isZero();
    if (lane != null) {
      lane.close();
    }
  }
}
