package io.lazyloop.faults;

import java.lang.ref.Reference;
import java.net.Socket;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Something that goes wrong around a storm. Each injection lasts a moment and then ends. */
enum Fault {
  NONE {
    @Override
    void inject(Storm storm) throws Exception {
      Thread.sleep(MOMENT);
    }
  },

  NO_DESCRIPTORS {
    @Override
    void inject(Storm storm) throws Exception {
      limitForAMoment(
          storm,
          Linux.RLIMIT_NOFILE,
          3,
          () -> {
            new Socket().getReceiveBufferSize();
            return null;
          });
    }
  },

  NO_THREADS {
    @Override
    void inject(Storm storm) throws Exception {
      // The limit does not bind root, who therefore steps down for the moment.
      boolean root = Linux.call("geteuid") == 0;
      storm.duringShortage(
          () -> {
            if (root) {
              Linux.require("setresuid", NOBODY, NOBODY, 0);
            }
            limitForAMoment(storm, Linux.RLIMIT_NPROC, 0, () -> Storm.onPlatform().start(() -> {}));
            if (root) {
              Linux.require("setresuid", 0, 0, 0);
            }
          });
    }
  },

  /** A limit on file size: writes come up short and then fail, as they do on a full disk. */
  FULL_DISK {
    @Override
    void inject(Storm storm) throws Exception {
      limitForAMoment(
          storm,
          Linux.RLIMIT_FSIZE,
          5000,
          () -> Files.write(storm.folder().resolve("proof"), new byte[5001]));
    }
  },

  SIGNALS {
    @Override
    void inject(Storm storm) throws Exception {
      // The JDK handles this signal by doing nothing, and without SA_RESTART: calls get EINTR.
      int signal = Linux.call("__libc_current_sigrtmax") - 2;
      // io_uring's workers block every signal, so theirs would pile up and use the user's quota.
      Map<Integer, Boolean> takesSignal = new HashMap<>();
      repeatForAMoment(
          () -> {
            for (int thread : Linux.numbers("task")) {
              if (takesSignal.computeIfAbsent(thread, _ -> Linux.takesSignal(thread, signal))) {
                Linux.call("tgkill", Linux.PID, thread, signal);
              }
            }
          });
      // This fails if the quota is gone, in which case the signals above were not sent either.
      Linux.require("raise", signal);
    }
  },

  STOP_AND_CONTINUE {
    @Override
    void inject(Storm storm) throws Exception {
      Process stopper =
          new ProcessBuilder("sh", "-c", "kill -STOP $PPID; sleep 0.3; kill -CONT $PPID").start();
      if (stopper.waitFor() != 0) {
        throw new IllegalStateException("the JVM was not stopped");
      }
      stopper.destroy();
    }
  },

  LONG_COLLECTIONS {
    @Override
    void inject(Storm storm) {
      // No collector can trace a chain in parallel.
      Object[] chain = {};
      for (int link = 0; link < 2_000_000; link++) {
        chain = new Object[] {chain};
      }
      try {
        System.gc();
        System.gc();
      } finally {
        Reference.reachabilityFence(chain);
      }
    }
  },

  STACK_TRACES {
    @Override
    void inject(Storm storm) throws Exception {
      repeatForAMoment(
          () -> {
            int frames =
                Stream.concat(
                        storm.threads().stream().map(Thread::getStackTrace),
                        Thread.getAllStackTraces().values().stream())
                    .mapToInt(trace -> trace.length)
                    .sum();
            if (frames == 0) {
              throw new IllegalStateException("no thread has a stack");
            }
          });
    }
  };

  private static final Duration MOMENT = Duration.ofMillis(200);
  private static final int NOBODY = 65534;

  abstract void inject(Storm storm) throws Exception;

  /** Lowers a limit. The proof must fail under it, or there was no fault. */
  private static void limitForAMoment(Storm storm, int resource, long limit, Callable<?> proof)
      throws Exception {
    FutureTask<?> attempt = new FutureTask<>(proof);
    storm.duringShortage(
        () -> {
          long usual = Linux.limit(resource, limit);
          attempt.run();
          Thread.sleep(MOMENT);
          Linux.limit(resource, usual);
        });
    if (attempt.state() != Future.State.FAILED) {
      throw new IllegalStateException("the limit on resource " + resource + " had no effect");
    }
  }

  private static void repeatForAMoment(Runnable action) {
    for (long start = System.nanoTime(); System.nanoTime() - start < MOMENT.toNanos(); ) {
      action.run();
      LockSupport.parkNanos(200_000);
    }
  }
}
