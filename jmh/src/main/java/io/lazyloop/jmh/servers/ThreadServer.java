package io.lazyloop.jmh.servers;

import static io.lazyloop.testkit.load.BlockingServer.answer;

import io.lazyloop.Lane;
import io.lazyloop.LaneRejectedException;
import io.lazyloop.jmh.BlockFile;
import io.lazyloop.testkit.load.BlockingServer;
import io.lazyloop.testkit.load.BlockingServer.Handler;
import io.lazyloop.testkit.load.BlockingServer.Step;
import io.lazyloop.testkit.load.Load;
import io.lazyloop.testkit.load.ServerControl;
import io.lazyloop.testkit.load.Work;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.concurrent.ThreadFactory;
import javax.net.ServerSocketFactory;
import javax.net.SocketFactory;

/** Each {@link Service} as blocking code, with a thread for each connection. */
public final class ThreadServer {
  /** A full queue is 16 ms of work, well within the deadline of a reply. */
  private static final int LANE_PLACES = 32;

  private ThreadServer() {}

  /** Arguments: {@code virtual} or {@code platform}, the service, and the service's argument. */
  public static void main(String[] args) throws IOException, GeneralSecurityException {
    ThreadFactory threads =
        (args[0].equals("platform") ? Thread.ofPlatform() : Thread.ofVirtual()).factory();
    Service service = Service.valueOf(args[1]);
    ServerSocketFactory sockets =
        service == Service.TLS
            ? TlsIdentity.context(Path.of(args[2])).getServerSocketFactory()
            : ServerSocketFactory.getDefault();
    Handler handler = handler(service, args[2], threads);
    ServerControl.obey(BlockingServer.start(sockets, threads, handler).getLocalPort(), threads);
  }

  private static Handler handler(Service service, String argument, ThreadFactory threads)
      throws IOException {
    return switch (service) {
      case ECHO -> BlockingServer.echo(Integer.parseInt(argument));
      case TLS -> BlockingServer.echo(Service.BUFFER_BYTES);
      case PROXY -> Relay.to(SocketFactory.getDefault(), Integer.parseInt(argument), threads);
      case FILE -> readingFrom(BlockFile.uncached(Path.of(argument)));
      case WORK -> computing(Long.parseLong(argument));
      case MIXED -> mixed(Long.parseLong(argument));
      case LANE -> computingInLane(Long.parseLong(argument));
    };
  }

  private static Handler readingFrom(BlockFile file) {
    return socket -> {
      ByteBuffer block = BlockFile.newBuffer();
      answer(socket, _ -> file.readAnyBlock(block));
    };
  }

  private static Handler computing(long steps) {
    return socket -> answer(socket, _ -> Work.perform(steps));
  }

  private static Handler mixed(long stepsPerMilli) {
    return BlockingServer.mixed(
        stepsPerMilli * Load.QUICK_WORK.toNanos() / 1_000_000,
        stepsPerMilli * Load.SLOW_WORK.toMillis());
  }

  private static Handler computingInLane(long steps) {
    Lane lane =
        Lane.builder("work")
            .limit(Runtime.getRuntime().availableProcessors())
            .queueCapacity(LANE_PLACES)
            .build();
    Step step =
        request -> {
          try {
            lane.submit(() -> Work.perform(steps)).join();
          } catch (LaneRejectedException full) {
            request[0] = Load.REFUSED;
          }
        };
    return socket -> answer(socket, step);
  }
}
