package io.lazyloop.jmh.parity;

import static io.lazyloop.jmh.parity.Program.expect;
import static io.lazyloop.jmh.parity.Stopwatch.median;
import static io.lazyloop.jmh.parity.Threads.onVirtual;
import static io.lazyloop.jmh.parity.Threads.repeat;

import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;

/** Clients on virtual threads, whose traffic is not one reply to each request on a busy server. */
final class SocketPrograms {
  static final List<Program> ALL =
      List.of(
          new Program(
              "sockets.one-client",
              "One client makes 100 calls of 10 µs, one after the other.",
              SocketPrograms::oneClient),
          new Program(
              "sockets.send-then-compute",
              "A client sends a call of 300 µs, computes as long itself, and reads the reply.",
              SocketPrograms::sendThenCompute),
          new Program(
              "sockets.scatter",
              "One thread writes to 100 connections, and then reads their replies.",
              SocketPrograms::scatter),
          new Program(
              "sockets.pool",
              "64 threads each make 5 calls over a pool of 4 connections.",
              SocketPrograms::pool),
          new Program(
              "sockets.small-writes",
              "One thread streams 1,000 small messages to another.",
              () -> stream(1000, 32)),
          new Program(
              "sockets.bulk",
              "One thread streams 8 MB to another, 1 MB at a time.",
              () -> stream(8, 1 << 20)));

  private SocketPrograms() {}

  private static double oneClient() throws Exception {
    var client = new Connection(Connection.answer(Compute::micros));
    return median(() -> repeat(100, () -> client.call(10)));
  }

  private static double sendThenCompute() throws Exception {
    var client = new Connection(Connection.answer(Compute::micros));
    return median(
        () -> {
          client.send(300);
          Compute.micros(300);
          expect(client.receive(), 300);
        });
  }

  private static double scatter() throws Exception {
    List<Connection> shards = Connection.open(100, Connection.answer(Compute::micros));
    return median(
        () -> {
          for (Connection shard : shards) {
            shard.send(5);
          }
          for (Connection shard : shards) {
            expect(shard.receive(), 5);
          }
        });
  }

  private static double pool() throws Exception {
    var pool =
        new ArrayBlockingQueue<>(4, false, Connection.open(4, Connection.answer(Compute::micros)));
    Threads.Action query =
        () -> {
          Connection borrowed = pool.take();
          borrowed.call(10);
          pool.put(borrowed);
        };
    return median(() -> onVirtual(64, _ -> repeat(5, query)));
  }

  private static double stream(int writes, int bytes) throws Exception {
    int port =
        Connection.listen(
            receiver -> {
              byte[] whole = new byte[writes * bytes];
              while (true) {
                receiver.send(receiver.socket.getInputStream().readNBytes(whole, 0, whole.length));
              }
            });
    var sender = new Connection(port);
    byte[] message = new byte[bytes];
    return median(
        () -> {
          repeat(writes, () -> sender.socket.getOutputStream().write(message));
          expect(sender.receive(), (long) writes * bytes);
        });
  }
}
