package io.lazyloop;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.lazyloop.internal.SubmittedTask;
import io.lazyloop.internal.loop.Race;
import io.lazyloop.internal.offload.OffloadWorkers;
import io.lazyloop.internal.offload.OffloadWorkers.WhenBusy;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.III_Result;
import org.openjdk.jcstress.infra.results.II_Result;
import org.openjdk.jcstress.infra.results.Z_Result;

/** The races between an offload pool's posters and its workers. */
@SuppressWarnings("FutureReturnValueIgnored") // The outcomes are read from counts.
public final class OffloadStress {
  private OffloadStress() {}

  /** A pool of one worker that has a job. An actor stands in for the worker's thread. */
  private static final class BusyPool {
    final AtomicInteger runs = new AtomicInteger();
    final Queue<Runnable> threads = new ConcurrentLinkedQueue<>();
    final OffloadWorkers workers;

    BusyPool() {
      workers = new OffloadWorkers("stress", 0, (_, _) -> 0, this::standIn);
      workers.resize(1, 1);
      submit(() -> 0);
    }

    private Thread standIn(Runnable body) {
      return new Thread() {
        @Override
        public void start() {
          threads.add(body);
        }
      };
    }

    CompletableFuture<Integer> submit(Callable<Integer> work) {
      var task = new SubmittedTask<>(work, null);
      var job = workers.new OffloadJob(task, null);
      task.placeAt(job);
      workers.post(job, WhenBusy.QUEUE);
      return task;
    }

    CompletableFuture<Integer> post() {
      return submit(runs::incrementAndGet);
    }

    void runThreads() {
      for (Runnable thread = threads.poll(); thread != null; thread = threads.poll()) {
        thread.run();
      }
    }
  }

  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "The worker saw the job, or was woken.")
  @Outcome(expect = FORBIDDEN, desc = "The worker slept beside the job.")
  @State
  public static class PostWhileTheWorkerGoesIdle {
    /** The worker is a real thread, since the poster unparks it. All states share it. */
    private static final OffloadPool POOL =
        OffloadPool.io("stress").workers(1).keepAlive(Duration.ofDays(1)).build();

    @Actor
    public void poster(Z_Result result) {
      long start = System.nanoTime();
      for (int job = 0; job < 2; job++) {
        CompletableFuture<Integer> posted = POOL.submit(() -> 0);
        while (!posted.isDone() && !Race.ranOut(start)) {
          Thread.onSpinWait();
        }
        result.r1 = posted.isDone();
      }
    }
  }

  @JCStressTest
  @Outcome(id = "1, 0", expect = ACCEPTABLE, desc = "The old thread or a new one ran the job.")
  @Outcome(expect = FORBIDDEN, desc = "The job was stranded, or ran twice.")
  @State
  public static class PostWhileTheWorkerRetires {
    private final BusyPool busy = new BusyPool();

    @Actor
    public void worker() {
      busy.threads.remove().run();
    }

    @Actor
    public void poster() {
      busy.post();
    }

    @Arbiter
    public void check(II_Result result) {
      busy.runThreads();
      result.r1 = busy.runs.get();
      result.r2 = busy.workers.stats().queued();
    }
  }

  @JCStressTest
  @Outcome(id = "0, 2, 0", expect = ACCEPTABLE, desc = "Cancelled before it ran.")
  @Outcome(id = "1, 2, 0", expect = ACCEPTABLE, desc = "The worker came first.")
  @Outcome(expect = FORBIDDEN, desc = "The job ended twice or never, or its place was miscounted.")
  @State
  public static class CancelWhileTheWorkerTakes {
    private final BusyPool busy = new BusyPool();
    private final CompletableFuture<Integer> queued = busy.post();

    @Actor
    public void worker() {
      busy.runThreads();
    }

    @Actor
    public void canceller() {
      queued.cancel(false);
    }

    @Arbiter
    public void check(III_Result result) {
      OffloadPool.Stats end = busy.workers.stats();
      result.r1 = busy.runs.get();
      result.r2 = (int) (end.succeeded() + end.cancelled());
      result.r3 = end.queued();
    }
  }

  /** The pool's one worker never runs, and its one place is taken until the cancel. */
  @JCStressTest
  @Outcome(id = "1, 0", expect = ACCEPTABLE, desc = "The caller's job got the place.")
  @Outcome(expect = FORBIDDEN, desc = "The caller waits beside a free place.")
  @State
  public static class WaitWhileAPlaceComesFree {
    private final BusyPool busy = new BusyPool();
    private final CompletableFuture<Integer> queued = busy.post();
    private final OffloadWorkers workers = busy.workers;
    private final Race race = new Race();

    @Actor
    public void caller() {
      race.start();
      workers.post(
          workers.new OffloadJob(new SubmittedTask<>(() -> 0, null), null), WhenBusy.QUEUE_OR_WAIT);
    }

    @Actor
    public void canceller() {
      race.start();
      queued.cancel(false);
    }

    @Arbiter
    public void check(II_Result result) {
      result.r1 = workers.stats().queued();
      result.r2 = workers.stats().waiting();
    }
  }
}
