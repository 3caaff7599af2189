package io.lazyloop.connections;

import io.lazyloop.connections.Listener.Api;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Prints how a waiting accept ends. With the argument {@code full} it waits behind a limit of one,
 * with a client in the backlog. Otherwise it waits because no client has come.
 */
final class Endings {
  private enum Ending {
    CLOSE,
    INTERRUPT,
    EARLIER_INTERRUPT,
    TIMEOUT
  }

  private static final Logger AGENT_LOG = Logger.getLogger("io.lazyloop");

  private Endings() {}

  public static void main(String[] arguments) throws Exception {
    AGENT_LOG.setLevel(Level.SEVERE); // A full listener warns, which stock has no cause to.
    for (Api api : Api.values()) {
      for (Thread.Builder builder : List.of(Thread.ofPlatform(), Thread.ofVirtual())) {
        for (Ending ending : Ending.values()) {
          if (ending != Ending.TIMEOUT || api.isTimed()) {
            System.out.println(
                api + " " + ending + " " + end(api, builder, ending, arguments[0].equals("full")));
          }
        }
      }
    }
  }

  private static String end(Api api, Thread.Builder builder, Ending ending, boolean full)
      throws Exception {
    try (Listener listener = new Listener(api).connect(full ? 2 : 1);
        Closeable first = listener.accept()) {
      if (ending == Ending.TIMEOUT) {
        listener.timeout(10);
      }
      CountDownLatch started = new CountDownLatch(1);
      FutureTask<String> outcome = new FutureTask<>(() -> accept(listener, ending, started));
      Thread thread = builder.start(outcome);
      started.await();
      thread.join(15);
      if (ending == Ending.CLOSE) {
        listener.stopListening();
      } else if (ending == Ending.INTERRUPT) {
        thread.interrupt();
      }
      boolean interrupted = ending == Ending.INTERRUPT || ending == Ending.EARLIER_INTERRUPT;
      if (interrupted && !thread.isVirtual() && (api == Api.SOCKET || api == Api.TIMED_SOCKET)) {
        // A platform thread goes on waiting there, and accepts once it can.
        thread.join(15);
        first.close();
        listener.connect(1);
      }
      return (thread.isVirtual() ? "virtual " : "platform ") + outcome.get();
    }
  }

  private static String accept(Listener listener, Ending ending, CountDownLatch started) {
    if (ending == Ending.EARLIER_INTERRUPT) {
      Thread.currentThread().interrupt();
    }
    started.countDown();
    String outcome;
    try {
      listener.accept().close();
      outcome = "accepted";
    } catch (Exception failure) {
      // On a loaded machine the close can come before the accept, which then throws differently.
      outcome =
          ending == Ending.CLOSE && failure instanceof IOException ? "closed" : failure.toString();
    }
    return outcome + " interrupted=" + Thread.interrupted();
  }
}
