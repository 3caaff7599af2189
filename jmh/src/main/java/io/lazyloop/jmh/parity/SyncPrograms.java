package io.lazyloop.jmh.parity;

import static io.lazyloop.jmh.parity.Program.expect;
import static io.lazyloop.jmh.parity.Stopwatch.median;
import static io.lazyloop.jmh.parity.Threads.onVirtual;
import static io.lazyloop.jmh.parity.Threads.repeat;

import io.lazyloop.jmh.parity.Threads.Action;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Threads that wait for each other. */
final class SyncPrograms {
  static final List<Program> ALL =
      List.of(
          new Program(
              "sync.barrier-2",
              "2 threads compute for 200 µs and meet at a barrier, 20 times.",
              () -> median(() -> barrier(2, 200))),
          new Program(
              "sync.barrier-64",
              "64 threads compute for 5 µs and meet at a barrier, 20 times.",
              () -> median(() -> barrier(64, 5))),
          new Program(
              "sync.wait-notify",
              "4 producers pass 1,000 items to 4 consumers with wait and notifyAll.",
              () -> median(SyncPrograms::waitAndNotify)),
          new Program(
              "sync.monitor",
              "16 threads compute for 2 µs inside one monitor and 8 µs outside, 50 times.",
              () -> median(SyncPrograms::contendedMonitor)),
          new Program(
              "sync.lock",
              "The same with a ReentrantLock.",
              () -> median(() -> contendedLock(new ReentrantLock()))),
          new Program(
              "sync.fair-lock",
              "The same with a fair lock.",
              () -> median(() -> contendedLock(new ReentrantLock(true)))),
          new Program(
              "sync.read-write-lock",
              "32 threads use a cache 40 times each, and one use in ten writes.",
              () -> median(SyncPrograms::readMostly)),
          new Program(
              "sync.semaphore-pool",
              "200 threads each borrow one of 16 permits for a sleep of 1 ms.",
              () -> median(() -> withPermits(16, () -> Thread.sleep(1)))),
          new Program(
              "sync.semaphore-limit",
              "200 threads each borrow one of 2 permits to compute for 50 µs.",
              () -> median(() -> withPermits(2, () -> Compute.micros(50)))),
          new Program(
              "sync.latch",
              "One latch releases 1,000 threads, which each compute for 10 µs.",
              () -> median(SyncPrograms::startingGate)),
          new Program(
              "sync.rendezvous",
              "Two threads pass 1,000 values there and back through SynchronousQueues.",
              () -> median(() -> rendezvous(1000))),
          new Program(
              "sync.yield",
              "8 threads take 400 turns in order, and poll for theirs with Thread.yield.",
              () -> median(SyncPrograms::pollWithYield)));

  /** A count of items, of at most 8, behind a monitor. */
  private static final class Shelf {
    private int items;

    synchronized void add(int change) throws InterruptedException {
      while (items + change < 0 || items + change > 8) {
        wait();
      }
      items += change;
      notifyAll();
    }
  }

  private SyncPrograms() {}

  private static void barrier(int parties, int micros) throws InterruptedException {
    var barrier = new CyclicBarrier(parties);
    Action phase =
        () -> {
          Compute.micros(micros);
          barrier.await();
        };
    onVirtual(parties, _ -> repeat(20, phase));
  }

  private static void waitAndNotify() throws InterruptedException {
    var shelf = new Shelf();
    onVirtual(
        8,
        index -> {
          for (int i = 0; i < 250; i++) {
            Compute.micros(2);
            shelf.add(index % 2 == 0 ? 1 : -1);
          }
        });
  }

  private static void contendedMonitor() throws InterruptedException {
    var monitor = new Object();
    contend(
        () -> {
          synchronized (monitor) {
            Compute.micros(2);
          }
        });
  }

  private static void contendedLock(Lock lock) throws InterruptedException {
    contend(() -> computeHolding(lock, 2));
  }

  private static void contend(Action criticalSection) throws InterruptedException {
    onVirtual(
        16,
        _ -> {
          for (int i = 0; i < 50; i++) {
            criticalSection.run();
            Compute.micros(8);
          }
        });
  }

  private static void readMostly() throws InterruptedException {
    var lock = new ReentrantReadWriteLock();
    onVirtual(
        32,
        index -> {
          for (int i = 0; i < 40; i++) {
            computeHolding((index + i) % 10 == 0 ? lock.writeLock() : lock.readLock(), 5);
          }
        });
  }

  private static void computeHolding(Lock lock, int micros) {
    lock.lock();
    try {
      Compute.micros(micros);
    } finally {
      lock.unlock();
    }
  }

  private static void withPermits(int count, Action use) throws InterruptedException {
    var permits = new Semaphore(count);
    onVirtual(
        200,
        _ -> {
          permits.acquire();
          use.run();
          permits.release();
        });
  }

  private static void startingGate() throws InterruptedException {
    var gate = new CountDownLatch(1000);
    onVirtual(
        1000,
        _ -> {
          gate.countDown();
          gate.await();
          Compute.micros(10);
        });
  }

  static void rendezvous(int values) throws InterruptedException {
    var there = new SynchronousQueue<Integer>();
    var back = new SynchronousQueue<Integer>();
    Thread partner = Threads.start(() -> repeat(values, () -> back.put(there.take())));
    for (int i = 0; i < values; i++) {
      there.put(i);
      expect(back.take(), i);
    }
    partner.join();
  }

  @SuppressWarnings("ThreadPriorityCheck") // Yielding is what this program measures.
  private static void pollWithYield() throws InterruptedException {
    var turn = new AtomicInteger();
    onVirtual(
        8,
        index -> {
          for (int mine = index; mine < 400; mine += 8) {
            while (turn.get() != mine) {
              Thread.yield();
            }
            Compute.micros(5);
            turn.incrementAndGet();
          }
        });
  }
}
