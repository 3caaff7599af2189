package io.lazyloop.internal.io.poll;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.lazyloop.internal.io.Backend;
import io.lazyloop.internal.io.Io;
import io.lazyloop.internal.jdk.Jdk;
import io.lazyloop.internal.loop.Loop;
import io.lazyloop.internal.loop.Loops;
import io.lazyloop.internal.loop.Race;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.BooleanSupplier;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZI_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;
import org.openjdk.jcstress.infra.results.Z_Result;

/** A thread waits for a descriptor as the JDK's sockets do: it tries, waits and tries again. */
public final class WaitStress {
  private static final int POLLIN = 1;
  private static final ScriptedPoller POLLER = new ScriptedPoller();
  private static final Reactor REACTOR = new Reactor(POLLER, Waits.DESCRIPTORS);

  static {
    Io.install(Loops.service(1, REACTOR), Loops.MACHINE, Backend.KQUEUE);
    // A loop that watches nothing does not poll.
    REACTOR.watch(new Descriptor(0, 0));
    REACTOR.dispatch(Io.scheduler().loop(0), 0);
  }

  private WaitStress() {}

  /** Returns false if nothing ended a wait. */
  private static boolean read(int fd, BooleanSupplier hasData, BooleanSupplier isOpen) {
    long start = System.nanoTime();
    try {
      while (!hasData.getAsBoolean() && isOpen.getAsBoolean()) {
        Race.jitter();
        Waits.await(fd, POLLIN, Race.patienceNanos(), isOpen);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return !Race.ranOut(start);
  }

  /** The only edge that there will be comes as the reader parks. */
  @JCStressTest
  @Outcome(id = "true, .*", expect = ACCEPTABLE, desc = "It read, with or without a wake-up.")
  @Outcome(expect = FORBIDDEN, desc = "It sleeps with data to read.")
  @State
  public static class ReadinessAgainstPark {
    private final Race race = new Race();
    private final Descriptor descriptor = Waits.DESCRIPTORS.open(POLLER.freshNumber());
    private final Loop loop = Loops.loop(REACTOR);
    private volatile boolean hasData;

    @Actor
    public void reader(ZZ_Result result) {
      race.start();
      result.r1 = read(descriptor.fd, () -> hasData, () -> true);
    }

    @Actor
    public void loop(ZZ_Result result) {
      race.start();
      Race.jitter();
      hasData = true;
      POLLER.makeReadable(descriptor);
      REACTOR.await(0);
      REACTOR.dispatch(loop, 0);
      result.r2 = loop.queueDepth() > 0;
      Loops.runQueued(loop);
    }
  }

  /** A socket is closed as its reader first waits, so the closer may find nobody to wake. */
  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "The read ended.")
  @Outcome(expect = FORBIDDEN, desc = "It sleeps on a closed socket.")
  @State
  public static class CloseAgainstWait {
    private final Race race = new Race();
    private final int fd = POLLER.freshNumber();
    private volatile boolean open = true;

    @Actor
    public void reader(Z_Result result) {
      race.start();
      result.r1 = read(fd, () -> false, () -> open);
    }

    @Actor
    public void closer() {
      race.start();
      Race.jitter();
      open = false;
      Waits.stop(fd, POLLIN);
    }
  }

  /** A loop that watches nothing parks, just as it is given its first descriptor. */
  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "It came back, and can poll.")
  @Outcome(expect = FORBIDDEN, desc = "It is parked where no event can wake it.")
  @State
  public static class FirstDescriptorAgainstPark {
    private final Race race = new Race();
    private final Reactor reactor = new Reactor(POLLER, Waits.DESCRIPTORS);
    private final Descriptor descriptor = new Descriptor(0, 0);

    @Actor
    public void loop(Z_Result result) {
      race.start();
      long start = System.nanoTime();
      reactor.await(Race.patienceNanos());
      result.r1 = !Race.ranOut(start);
    }

    @Actor
    public void waiter() {
      race.start();
      reactor.watch(descriptor);
    }
  }

  /** A reader and a writer are the first to wait on a descriptor, both at once. */
  @JCStressTest
  @Outcome(id = "true, 1", expect = ACCEPTABLE, desc = "They share it, and it is registered once.")
  @Outcome(expect = FORBIDDEN, desc = "One waits where no event will come, or both register.")
  @State
  public static class ReaderAgainstWriter {
    private final Race race = new Race();
    private final int fd = POLLER.freshNumber();
    private final Descriptor[] opened = new Descriptor[2];

    private void openAndRegister(int side) {
      race.start();
      opened[side] = Waits.DESCRIPTORS.open(fd);
      opened[side].register(null, Io.scheduler().loop(0));
    }

    @Actor
    public void reader() {
      openAndRegister(0);
    }

    @Actor
    public void writer() {
      openAndRegister(1);
    }

    @Arbiter
    @SuppressWarnings("ReferenceEquality")
    public void check(ZI_Result result) {
      result.r1 = opened[0] == opened[1] && opened[0] == Waits.DESCRIPTORS.find(fd);
      result.r2 = POLLER.registrations(fd);
    }
  }

  @JCStressTest
  @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "The select ended.")
  @Outcome(expect = FORBIDDEN, desc = "It sleeps through its wake-up.")
  @State
  public static class WakeUpAgainstSelect {
    private final Race race = new Race();
    private final Descriptor epoll = Waits.DESCRIPTORS.open(POLLER.freshNumber());
    private final GreenSelector selector = GreenSelector.enter(epoll.fd);

    @Actor
    public void selector(ZZ_Result result) {
      race.start();
      long start = System.nanoTime();
      while (!selector.isWoken()) {
        Race.jitter();
        if (epoll.reading.enter(Thread.currentThread())) {
          Jdk.parkForIo(Race.patienceNanos());
          epoll.reading.leave();
        }
      }
      result.r1 = !Race.ranOut(start);
    }

    @Actor
    public void waker(ZZ_Result result) {
      race.start();
      Race.jitter();
      result.r2 = selector.wakeUp();
    }
  }

  @JCStressTest
  @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "The platform thread repeats it.")
  @Outcome(id = "false, false", expect = ACCEPTABLE, desc = "The waker writes to the eventfd.")
  @Outcome(expect = FORBIDDEN, desc = "The wake-up is lost, or comes twice.")
  @State
  public static class WakeUpAgainstPlatformSelect {
    private final GreenSelector selector = GreenSelector.enter(POLLER.freshNumber());

    @Actor
    public void platformSelector(ZZ_Result result) {
      result.r1 = selector.leave();
    }

    @Actor
    public void waker(ZZ_Result result) {
      result.r2 = selector.wakeUp();
    }
  }
}
