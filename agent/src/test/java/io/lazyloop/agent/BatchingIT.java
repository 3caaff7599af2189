package io.lazyloop.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.metrics.LazyloopMXBean;
import io.lazyloop.testkit.Prerequisites;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import javax.management.JMX;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Which operations share a system call when one poll finds many requests. */
@EnabledOnOs(OS.LINUX)
class BatchingIT {
  private static final int CONNECTIONS = 20;

  @Test
  void receivesAndRepliesAreBatched() throws Exception {
    assertThat(mostBatchedInARound(1, 10_000)).isEqualTo(2 * CONNECTIONS);
  }

  @Test
  void aThreadThatSendsAgainSendsAtOnce() throws Exception {
    assertThat(mostBatchedInARound(2, 150)).isEqualTo(CONNECTIONS);
  }

  private static int mostBatchedInARound(int writes, int rounds) throws Exception {
    Launch.Ended ended =
        Launch.withAgent("strict=true,loops=1,stall=10s,backend=io_uring")
            .withLibraries()
            .run(Server.class.getName(), Integer.toString(writes), Integer.toString(rounds));
    Prerequisites.require(!ended.err().contains("backend=io_uring cannot load"), ended.err());
    return Integer.parseInt(ended.quietly());
  }

  /** Answers each byte with so many writes, until a round is batched whole or the rounds end. */
  static final class Server {
    /** The scheduler learns a thread's habits in its first rounds. */
    private static final int FIRST_COUNTED_ROUND = 10;

    public static void main(String[] arguments) throws Exception {
      int writes = Integer.parseInt(arguments[0]);
      LazyloopMXBean runtime =
          JMX.newMXBeanProxy(
              ManagementFactory.getPlatformMBeanServer(),
              new ObjectName(LazyloopMXBean.NAME),
              LazyloopMXBean.class);
      List<Socket> clients = new ArrayList<>();
      try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        while (clients.size() < CONNECTIONS) {
          clients.add(new Socket(listener.getInetAddress(), listener.getLocalPort()));
          Socket accepted = listener.accept();
          Thread.startVirtualThread(() -> answer(accepted, writes));
        }
      }
      long most = 0;
      for (int round = 0; round < Integer.parseInt(arguments[1]); round++) {
        long before = runtime.getLoops().getFirst().batched();
        PacedEcho.sendTogether(clients, 0);
        for (Socket client : clients) {
          client.getInputStream().skipNBytes(writes);
        }
        long batched = runtime.getLoops().getFirst().batched() - before;
        most = round < FIRST_COUNTED_ROUND ? 0 : Math.max(most, batched);
        if (most >= 2 * CONNECTIONS) {
          break;
        }
      }
      System.out.println(most);
    }

    private static void answer(Socket socket, int writes) {
      try (socket) {
        socket.setTcpNoDelay(true);
        for (byte[] request = new byte[16]; socket.getInputStream().read(request) > 0; ) {
          for (int write = 0; write < writes; write++) {
            socket.getOutputStream().write(request, 0, 1);
          }
        }
      } catch (IOException failed) {
        throw new UncheckedIOException(failed);
      }
    }
  }
}
