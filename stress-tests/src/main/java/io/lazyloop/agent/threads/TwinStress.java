package io.lazyloop.agent.threads;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.lazyloop.agent.jdk.ThreadFields;
import io.lazyloop.internal.loop.Race;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;
import org.openjdk.jcstress.infra.results.Z_Result;

/** A converted thread's handshakes. No hook is installed, so the actors call the handlers. */
public final class TwinStress {
  private TwinStress() {}

  private static Twin selected() {
    return Twin.select(new Thread(() -> {}));
  }

  /** The JDK's own {@code interrupt} sets the original's status, and then calls the twin. */
  @JCStressTest
  @Outcome(id = "true, false", expect = ACCEPTABLE, desc = "The status moved to the twin.")
  @Outcome(expect = FORBIDDEN, desc = "The interrupt was lost, or stayed on the original too.")
  @State
  public static class StartAgainstInterrupt {
    private final Race race = new Race();
    private final Twin twin = selected();
    private final Thread virtual = ThreadFields.newVirtual(twin);

    @Actor
    public void starter() {
      race.start();
      twin.publish(virtual);
    }

    @Actor
    public void interrupter() {
      race.start();
      twin.original().interrupt();
    }

    @Arbiter
    public void check(ZZ_Result result) {
      result.r1 = twin.isInterrupted();
      result.r2 = twin.original().isInterrupted();
    }
  }

  /** A file closes just as a transfer from it begins to wait for its peer. */
  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "The close ended the transfer.")
  @Outcome(expect = FORBIDDEN, desc = "The transfer slept through the close.")
  @State
  public static class TransferAgainstClose {
    private static final Path SOURCE = Path.of(System.getProperty("java.home"), "release");

    private final Race race = new Race();
    private final Twin twin = selected();

    /** Opened only as its turn comes, since jcstress makes thousands of states ahead. */
    private final CompletableFuture<FileChannel> opened = new CompletableFuture<>();

    /** Only a twin's own virtual thread can wait as one, so this actor hands over to that. */
    @Actor
    public void sender(Z_Result result) {
      var ended = new CompletableFuture<Boolean>();
      Thread virtual = ThreadFields.newVirtual(() -> ended.complete(isEndedByClose()));
      twin.publish(virtual);
      virtual.start();
      result.r1 = ended.completeOnTimeout(false, 2 * Race.patienceNanos(), NANOSECONDS).join();
    }

    private boolean isEndedByClose() {
      try (FileChannel file = FileChannel.open(SOURCE)) {
        opened.complete(file);
        race.start();
        var _ = TwinFiles.writeUnlessClosed(file, ByteBuffer.allocate(1), new FullPeer(twin));
        return false;
      } catch (IOException ended) {
        return ended instanceof AsynchronousCloseException;
      }
    }

    @Actor
    public void closer() {
      if (Race.await(opened::isDone)) {
        FileChannel file = opened.resultNow();
        race.start();
        try {
          file.close();
        } catch (IOException failed) {
          throw new UncheckedIOException(failed);
        }
        TwinFiles.closes(file);
      }
    }
  }

  /** Waits as the JDK's blocking write does, for room that never comes. */
  private record FullPeer(Twin twin) implements WritableByteChannel {
    @Override
    public int write(ByteBuffer source) {
      for (long start = System.nanoTime(); !Race.ranOut(start); ) {
        twin.parkForIo(Race.patienceNanos());
      }
      return 0;
    }

    @Override
    public boolean isOpen() {
      return true;
    }

    @Override
    public void close() {}
  }
}
