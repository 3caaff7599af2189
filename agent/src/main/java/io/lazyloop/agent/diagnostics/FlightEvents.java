package io.lazyloop.agent.diagnostics;

import io.lazyloop.LaneStats;
import io.lazyloop.OffloadPool;
import io.lazyloop.metrics.DelayHistogram;
import io.lazyloop.metrics.LoopStats;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Percentage;
import jdk.jfr.Period;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;

/** The JFR events. Their names leave out "io.", since shading would rewrite that package's name. */
final class FlightEvents {
  private static final AtomicBoolean REGISTERED = new AtomicBoolean();

  // Both written as JFR starts, and then under this class's monitor.
  private static List<LoopStats> lastLoops = Readings.loops();
  private static DelayHistogram lastDelays = Readings.delays();

  private FlightEvents() {}

  /** Runs inside the start of JFR, so it throws nothing. */
  static void registerOnce() {
    if (REGISTERED.getAndSet(true)) {
      return;
    }
    try {
      FlightRecorder.addPeriodicEvent(LoopEvent.class, FlightEvents::emitLoops);
      FlightRecorder.addPeriodicEvent(DelayEvent.class, FlightEvents::emitDelays);
      FlightRecorder.addPeriodicEvent(LaneEvent.class, FlightEvents::emitLanes);
      FlightRecorder.addPeriodicEvent(PoolEvent.class, FlightEvents::emitPools);
      FlightRecorder.register(StallEvent.class);
      StallSampler.recorder = FlightEvents::emitStall;
    } catch (RuntimeException refused) {
      Log.LOGGER.log(Level.WARNING, "lazyloop cannot register its JFR events", refused);
    }
  }

  private static synchronized void emitLoops() {
    List<LoopStats> loops = Readings.loops();
    for (LoopStats loop : loops) {
      LoopEvent event = new LoopEvent();
      event.loop = loop.index();
      event.utilisation = loop.utilisationSince(lastLoops.get(loop.index()));
      event.delay = loop.delayNanosSince(lastLoops.get(loop.index()));
      event.queued = loop.queued();
      event.timers = loop.timers();
      event.slices = loop.slices();
      event.polls = loop.polls();
      event.steals = loop.steals();
      event.reliefs = loop.reliefs();
      event.commit();
    }
    lastLoops = loops;
  }

  private static synchronized void emitDelays() {
    DelayHistogram delays = Readings.delays();
    for (DelayHistogram.Bucket bucket : delays.since(lastDelays).buckets()) {
      if (bucket.count() > 0) {
        DelayEvent event = new DelayEvent();
        event.below = bucket.belowNanos();
        event.count = bucket.count();
        event.commit();
      }
    }
    lastDelays = delays;
  }

  private static void emitLanes() {
    for (LaneStats lane : Readings.library().lanes()) {
      LaneEvent event = new LaneEvent();
      event.name = lane.name();
      event.limit = lane.limit();
      event.running = lane.running();
      event.queued = lane.queued();
      event.waiting = lane.waiting();
      event.completed = lane.completed();
      event.failed = lane.failed();
      event.expired = lane.expired();
      event.rejected = lane.rejected();
      event.commit();
    }
  }

  private static void emitPools() {
    for (OffloadPool.Stats pool : Readings.library().pools()) {
      PoolEvent event = new PoolEvent();
      event.name = pool.name();
      event.workers = pool.workers();
      event.running = pool.running();
      event.queued = pool.queued();
      event.waiting = pool.waiting();
      event.succeeded = pool.succeeded();
      event.failed = pool.failed();
      event.fullPosts = pool.fullPosts();
      event.commit();
    }
  }

  private static void emitStall(StallSample sample, long nanos) {
    StallEvent event = new StallEvent();
    if (event.isEnabled()) {
      event.length = nanos;
      event.kind = sample.kind();
      event.threadName = sample.threadName();
      event.threadId = sample.threadId();
      event.site = sample.site().toString();
      event.stack = sample.stackText();
      event.commit();
    }
  }

  @Name("lazyloop.Loop")
  @Label("Loop Statistics")
  @Description("Utilisation and delay are since the last event; the counts, since the start")
  @Category("lazyloop")
  @Period("1 s")
  @StackTrace(false)
  static final class LoopEvent extends Event {
    @Label("Loop")
    int loop;

    @Label("Utilisation")
    @Percentage
    double utilisation;

    @Label("Mean Scheduling Delay of All Loops")
    @Timespan
    long delay;

    @Label("Queued")
    long queued;

    @Label("Timers")
    int timers;

    @Label("Slices")
    long slices;

    @Label("Polls")
    long polls;

    @Label("Steals")
    long steals;

    @Label("Reliefs")
    long reliefs;
  }

  @Name("lazyloop.SchedulingDelay")
  @Label("Scheduling Delay")
  @Description("A bucket of the waits of ready threads since the last events")
  @Category("lazyloop")
  @Period("1 s")
  @StackTrace(false)
  static final class DelayEvent extends Event {
    @Label("Below")
    @Timespan
    long below;

    @Label("Count")
    long count;
  }

  @Name("lazyloop.Lane")
  @Label("Lane Statistics")
  @Category("lazyloop")
  @Period("1 s")
  @StackTrace(false)
  static final class LaneEvent extends Event {
    @Label("Name")
    String name = "";

    @Label("Limit")
    int limit;

    @Label("Running")
    int running;

    @Label("Queued")
    int queued;

    @Label("Waiting")
    int waiting;

    @Label("Completed")
    long completed;

    @Label("Failed")
    long failed;

    @Label("Expired")
    long expired;

    @Label("Rejected")
    long rejected;
  }

  @Name("lazyloop.Pool")
  @Label("Offload Pool Statistics")
  @Category("lazyloop")
  @Period("1 s")
  @StackTrace(false)
  static final class PoolEvent extends Event {
    @Label("Name")
    String name = "";

    @Label("Workers")
    int workers;

    @Label("Running")
    int running;

    @Label("Queued")
    int queued;

    @Label("Waiting")
    int waiting;

    @Label("Succeeded")
    long succeeded;

    @Label("Failed")
    long failed;

    @Label("Full Posts")
    long fullPosts;
  }

  @Name("lazyloop.Stall")
  @Label("Stall")
  @Description("A green thread kept its carrier for long, until just before this event")
  @Category("lazyloop")
  @StackTrace(false)
  static final class StallEvent extends Event {
    @Label("Length")
    @Timespan
    long length;

    @Label("Kind")
    String kind = "";

    @Label("Thread Name")
    String threadName = "";

    @Label("Thread Id")
    long threadId;

    @Label("Site")
    String site = "";

    @Label("Stack")
    String stack = "";
  }
}
