package io.lazyloop.internal.loop;

import io.lazyloop.internal.jdk.NotInlined;
import io.lazyloop.internal.policy.Affinity;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The JVM's loops, and the way in to them. It never refuses a task, blocks or runs one inline. */
public final class Scheduler {
  public final Cores cores;
  final Machine machine;
  final Relief relief;
  final IdleLoops idle;

  private final Settings settings;
  private final Loop[] loops;

  /** Makes one loop for each poller. Nothing runs until carriers serve them. */
  public Scheduler(
      Settings settings, Machine machine, Relief relief, List<? extends LoopIo> pollers) {
    this.settings = settings;
    this.machine = machine;
    this.relief = relief;
    loops = new Loop[settings.loops()];
    cores = new Cores(loops.length, machine.nanoTime());
    idle = new IdleLoops(loops);
    for (int index = 0; index < loops.length; index++) {
      loops[index] = new Loop(index, this, pollers.get(index));
    }
  }

  /** The scheduler of a thread that the caller is making. */
  public GreenThread newThread() {
    Carrier carrier = machine.currentCarrier();
    GreenThread parent = carrier == null ? null : carrier.mounted();
    return new GreenThread(this, parent == null ? submitter(carrier).children : parent.children());
  }

  @NotInlined
  void submit(GreenThread thread, boolean starts) {
    thread.origin = starts ? GreenThread.OUTSIDE : GreenThread.EVENT;
    Carrier carrier = machine.currentCarrier();
    if (carrier == null) {
      thread.readyNanos = machine.nanoTime();
    }
    if (carrier == null || !carrier.submissions.accept(thread)) {
      Loop loop = Balancer.chooseLoop(this, submitter(carrier));
      loop.post(thread, loop.tasks.queueFor(thread));
    }
  }

  /**
   * Counts a wait for a descriptor on one loop, and returns the loop that should poll it from now
   * on. Two loops that mostly sleep cost more than one, so a quiet loop passes it towards the
   * first.
   */
  @SuppressWarnings("ReferenceEquality")
  public Loop homeFor(Affinity descriptor, Loop home, Loop waitedOn) {
    Loop lower = loops[waitedOn.index() / 2];
    boolean passesOn =
        lower != waitedOn && waitedOn.load.fitsInto(lower.load, waitedOn.sliceStartNanos);
    Loop wanted = passesOn ? lower : waitedOn;
    if (wanted == home) {
      descriptor.waitedAtHome();
      return home;
    }
    return descriptor.shouldMove(wanted.index()) ? wanted : home;
  }

  /** There is work that any loop can take. */
  public void wakeIdleLoop() {
    idle.wakeOne();
  }

  private Submitter submitter(@Nullable Carrier carrier) {
    return carrier == null ? machine.currentSubmitter() : carrier.submissions.submitter;
  }

  public int loopCount() {
    return loops.length;
  }

  public Loop loop(int index) {
    return loops[index];
  }

  public Settings settings() {
    return settings;
  }
}
