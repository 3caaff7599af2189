package io.lazyloop.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lazyloop.Lane;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class ServerOverloadTest extends ServerFixture {
  @Test
  void skipsTheRequestsOfClientsThatHaveReset() throws Exception {
    List<String> served = new CopyOnWriteArrayList<>();
    useLane(Lane.builder("test").limit(1).queueCapacity(2));
    start(
        client -> {
          String line = client.readLine(100);
          served.add(line);
          holding.release();
          release.await();
          client.write(line + "\n");
        });
    connectAndHold();
    List<Socket> dead = new ArrayList<>();
    for (int count = 0; count < 30; count++) {
      dead.add(connect("dead\n"));
    }
    await().until(() -> lane.stats().waiting() == 1);
    for (Socket client : dead) {
      client.setSoLinger(true, 0);
      client.close();
    }
    Socket live = connect("live\n");
    live.shutdownOutput();
    release.countDown();

    assertThat(Loopback.readLine(live)).isEqualTo("live");
    assertThat(served).containsExactly("hold", "live");
  }

  /** Were the deadline to start with a place in the queue, these would take 100 of it in turn. */
  @Test
  void theDeadlineCountsFromARequestsArrival() throws Exception {
    useLane(Lane.builder("test").limit(1).queueCapacity(1).deadline(Duration.ofSeconds(1)));
    builder.onExpired(client -> client.write("busy\n"));
    start();
    connectAndHold();
    List<Socket> clients = new ArrayList<>();
    for (int count = 0; count < 100; count++) {
      clients.add(connect("hello\n"));
    }

    for (Socket client : clients) {
      assertThat(Loopback.readLine(client)).isEqualTo("busy");
    }
  }
}
