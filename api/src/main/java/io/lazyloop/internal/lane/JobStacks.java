package io.lazyloop.internal.lane;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The stack of jobs that each thread is running: a worker's task, and the calls of {@code enter}
 * nested in it. A thread-local would not do, because those are cleared between tasks. The
 * dispatcher's lock guards it.
 */
public final class JobStacks {
  /** One level of nesting. A worker keeps its frame from task to task. */
  public static final class Frame {
    public @Nullable Job job;
    private @Nullable Frame outer;
    private @Nullable Frame inner;
  }

  private final Map<Long, Frame> innermost = new HashMap<>();

  public Frame push() {
    Frame frame = new Frame();
    frame.outer = innermost.put(Thread.currentThread().threadId(), frame);
    if (frame.outer != null) {
      frame.outer.inner = frame;
    }
    return frame;
  }

  /** Removes one of the caller's frames. Slots need not be closed in order. */
  public void remove(Frame frame) {
    long id = Thread.currentThread().threadId();
    if (frame.outer != null) {
      frame.outer.inner = frame.inner;
    }
    if (frame.inner != null) {
      frame.inner.outer = frame.outer;
    } else if (frame.outer == null) {
      innermost.remove(id);
    } else {
      innermost.put(id, frame.outer);
    }
  }

  public boolean callerIsInside(LaneCore lane) {
    return find(job -> job.lane == lane) != null;
  }

  public @Nullable Job slotHolderIn(LaneCore lane) {
    return find(job -> job.lane == lane && job.hasLaneSlot);
  }

  /** The caller's innermost job that passes the test. */
  public @Nullable Job find(Predicate<Job> test) {
    long id = Thread.currentThread().threadId();
    for (Frame frame = innermost.get(id); frame != null; frame = frame.outer) {
      if (frame.job != null && test.test(frame.job)) {
        return frame.job;
      }
    }
    return null;
  }

  List<Job> jobsOf(LaneCore lane) {
    List<Job> jobs = new ArrayList<>();
    for (Frame top : innermost.values()) {
      for (Frame frame = top; frame != null; frame = frame.outer) {
        if (frame.job != null && frame.job.lane == lane) {
          jobs.add(frame.job);
        }
      }
    }
    return jobs;
  }
}
