package io.lazyloop.jmh;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Two threads of one JVM at the ends of a loopback TCP connection. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class SocketBenchmark {
  private static final int ROUND_TRIPS = 2_000;
  private static final int MESSAGE_BYTES = 64;

  private final Socket[] ends = new Socket[2];

  @Setup
  public void connect() throws IOException {
    try (var listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      ends[0] = new Socket(listener.getInetAddress(), listener.getLocalPort());
      ends[1] = listener.accept();
    }
    for (Socket end : ends) {
      end.setTcpNoDelay(true);
    }
  }

  @TearDown
  public void close() throws IOException {
    for (Socket end : ends) {
      end.close();
    }
  }

  @Benchmark
  @OperationsPerInvocation(ROUND_TRIPS)
  public void roundTrip(Crew crew) {
    crew.run(
        2,
        player -> {
          InputStream in = ends[player].getInputStream();
          OutputStream out = ends[player].getOutputStream();
          byte[] buffer = new byte[1024];
          for (int i = 0; i < ROUND_TRIPS; i++) {
            if (player == 0) {
              buffer[0] = (byte) i;
              out.write(buffer, 0, MESSAGE_BYTES);
            }
            if (in.read(buffer) != MESSAGE_BYTES || buffer[0] != (byte) i) {
              throw new IOException("message " + i + " is wrong");
            }
            if (player == 1) {
              out.write(buffer, 0, MESSAGE_BYTES);
            }
          }
        });
  }
}
