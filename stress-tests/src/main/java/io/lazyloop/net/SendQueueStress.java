package io.lazyloop.net;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LI_Result;

/** A message is sent just as the drainer writes the last of the backlog, and ends. */
@JCStressTest
@Outcome(id = "abcdef, 0", expect = ACCEPTABLE, desc = "Whole, in order, and nothing is left")
@Outcome(expect = FORBIDDEN, desc = "Overtaken, repeated, or queued with no drainer")
@State
public class SendQueueStress {
  private final OneByteSocket socket = new OneByteSocket();
  private final Queue<Runnable> drainers = new ConcurrentLinkedQueue<>();
  private final SendQueue queue = new SendQueue(socket, 6, drainers::add);
  private final Runnable firstDrainer;

  public SendQueueStress() {
    send("abc");
    firstDrainer = drainers.remove();
  }

  @Actor
  public void drainer() {
    firstDrainer.run();
  }

  @Actor
  public void sender() {
    send("def");
  }

  @Arbiter
  public void check(LI_Result result) {
    drainers.forEach(Runnable::run);
    result.r1 = socket.wire.toString();
    result.r2 = queue.queuedBytes();
  }

  private void send(String text) {
    try {
      var _ = queue.send(text.getBytes(StandardCharsets.US_ASCII));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static final class OneByteSocket implements SendQueue.Sink {
    /** Unsynchronised, since the queue promises one writer at a time. */
    final StringBuilder wire = new StringBuilder();

    @Override
    public void tryWrite(ByteBuffer source) {
      wire.append((char) source.get());
    }

    @Override
    public void write(ByteBuffer source) {
      while (source.hasRemaining()) {
        tryWrite(source);
      }
    }

    @Override
    public void abort() {
      wire.append("aborted");
    }
  }
}
