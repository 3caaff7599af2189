package io.lazyloop.behaviour;

import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Phaser;
import java.util.concurrent.locks.LockSupport;

/**
 * Dozens of connections that exchange checked messages. They do so in waves: with no gap at all,
 * the JDK's own scheduler never gets to its timers.
 */
final class Crowd {
  private static final int CONNECTIONS = 24;
  private static final int EXCHANGES_PER_WAVE = 2;

  /** Kept between tests, so that the suite does not use up the ports. */
  private static final Queue<Link> IDLE = new ConcurrentLinkedQueue<>();

  private Crowd() {}

  /** Runs the body while the crowd is busy, and fails if the crowd lost or changed a byte. */
  static void beside(Task.Body body) throws Exception {
    Phaser waves = new Phaser(CONNECTIONS + 1);
    Task<Void> pacer =
        Task.goPlatform(
            () -> {
              while (waves.arriveAndAwaitAdvance() >= 0) {
                LockSupport.parkNanos(100_000);
              }
            });
    List<Task<Void>> crowd = Task.many(CONNECTIONS, number -> chatter(number, waves));
    try {
      body.run();
    } finally {
      waves.forceTermination();
    }
    Task.joinAll(crowd);
    pacer.get();
  }

  private static void chatter(int number, Phaser waves) throws Exception {
    Link idle = IDLE.poll();
    Link link = idle != null ? idle : Transport.pick(number).connect();
    byte[] message = Payload.of(number, 16 + number);
    Task<Void> echo =
        Task.go(
            () -> {
              for (boolean more = true; more; ) {
                // The room to spare makes each read a short one, as a server's are.
                byte[] received = new byte[128];
                int count = link.far().read(received, 0, received.length);
                more = received[0] != 0;
                link.far().write(Arrays.copyOf(received, count));
              }
            });
    boolean more = true;
    for (int round = 1; more; round++) {
      more = round % EXCHANGES_PER_WAVE != 0 || waves.arriveAndAwaitAdvance() >= 0;
      message[0] = (byte) (more ? 1 : 0);
      message[1] = (byte) round;
      link.near().write(message);
      Payload.check(link.near().readFully(message.length), message);
    }
    echo.get();
    IDLE.add(link);
  }
}
