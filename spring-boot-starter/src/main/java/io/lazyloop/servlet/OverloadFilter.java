package io.lazyloop.servlet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lazyloop.Entrance;
import io.lazyloop.Lane;
import io.lazyloop.LaneRejectedException;
import io.lazyloop.LaneStats;
import io.lazyloop.Priority;
import io.lazyloop.Slot;
import io.lazyloop.internal.link.AgentLink;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a servlet application answering under overload. Requests pass a lane named {@code http},
 * which {@linkplain io.lazyloop.LaneBuilder#targetDelay refuses a standing queue}, and whose limit
 * follows what the backend bears. Put it before all other filters, with asynchronous support.
 *
 * <p>A request counts once, however often it is dispatched. It has failed if it throws, or ends
 * with a status of 500 or above.
 */
public final class OverloadFilter implements Filter {
  static final Duration DEFAULT_TARGET_DELAY = Duration.ofMillis(50);

  /** The target delay needs arrivals to act. This is for a lane in which nothing moves. */
  private static final Duration DEADLINE = Duration.ofSeconds(10);

  /** This is never reached, as the target delay keeps the lane's queue short. */
  private static final int QUEUE_CAPACITY = 100_000;

  private final Lane lane;
  private final BackendLimit backend;
  private final PathRules<Optional<Priority>> bands;
  private final int status;
  private final String retryAfter;

  /** Makes a filter with the default settings, as a container does. */
  public OverloadFilter() {
    this(builder());
  }

  private OverloadFilter(Builder settings) {
    bands = new PathRules<>(settings.bands, Optional.of(Priority.MEDIUM));
    status = settings.status;
    retryAfter = Long.toString(settings.retryAfterSeconds);
    lane =
        Lane.builder("http")
            .limit(settings.maxConcurrency)
            .queueCapacity(QUEUE_CAPACITY)
            .deadline(DEADLINE.plus(settings.targetDelay))
            .targetDelay(settings.targetDelay)
            .build();
    backend = new BackendLimit(settings.maxConcurrency, new LaneHost(), System.nanoTime());
  }

  /** {@return a builder with the default settings} */
  public static Builder builder() {
    return new Builder();
  }

  /** {@return the limit and the counts of its lane} */
  public LaneStats stats() {
    return lane.stats();
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    Priority band = bandOf(request);
    if (band == null || !(response instanceof HttpServletResponse answer)) {
      chain.doFilter(request, response);
      return;
    }
    CompletableFuture<Long> turn = backend.turn();
    Slot slot = enter(lane.band(band), turn);
    if (slot == null) {
      // Not sendError, whose error page costs as much as a request.
      answer.setStatus(status);
      answer.setHeader("Retry-After", retryAfter);
      answer.setContentLength(0);
      return;
    }
    Admission admission =
        new Admission(slot, backend, backend.onBegin(System.nanoTime(), turn), answer);
    boolean goesOn = false;
    try {
      chain.doFilter(request, response);
      if (request.isAsyncStarted()) {
        request.getAsyncContext().addListener(admission);
        goesOn = true;
      }
    } catch (Throwable failure) {
      admission.fail();
      throw failure;
    } finally {
      if (!goesOn) {
        admission.end();
      }
    }
  }

  /** Null for an exempt path, and for a further dispatch of a request that has passed. */
  private @Nullable Priority bandOf(ServletRequest request) {
    if (request.getDispatcherType() != DispatcherType.REQUEST
        || !(request instanceof HttpServletRequest http)) {
      return null;
    }
    // Unlike the URI, these are decoded and free of "..", so no path passes for an exempt one.
    String rest = requireNonNullElse(http.getPathInfo(), "");
    return bands.find(http.getServletPath().concat(rest)).orElse(null);
  }

  /** Returns null if the request is refused. */
  @SuppressWarnings("ThreadPriorityCheck") // The yield only paces; nothing waits on it.
  private @Nullable Slot enter(Entrance band, @Nullable CompletableFuture<?> turn) {
    if (turn != null) {
      await(turn);
      if (turn.isCancelled()) {
        return null;
      }
      Thread.yield(); // Requests that wait for the CPU go before the next that was held.
      backend.onTurn();
    }
    CompletableFuture<Slot> slot;
    try {
      slot = band.enterAsync();
    } catch (LaneRejectedException refused) {
      return null;
    }
    if (!slot.isDone()) {
      await(slot);
    }
    return slot.isCompletedExceptionally() ? null : slot.resultNow();
  }

  /** Waits on a latch, since the future's own waits fill in a stack trace for each refusal. */
  private void await(CompletableFuture<?> wanted) {
    var done = new CountDownLatch(1);
    var _ =
        wanted.handle(
            (_, _) -> {
              done.countDown();
              return true;
            });
    try {
      backend.onWait(System.nanoTime());
      done.await();
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
    } finally {
      if (!wanted.isDone()) {
        wanted.cancel(false);
      }
    }
  }

  /** Refuses further requests, and does not wait for those that run. */
  @Override
  public void destroy() {
    lane.shutdown();
  }

  private final class LaneHost implements BackendLimit.Host {
    @Override
    public void setLimit(int slots) {
      lane.setLimit(slots);
    }

    @Override
    public void reportOverload() {
      lane.reportOverload();
    }

    @Override
    public long schedulingDelayNanos() {
      return AgentLink.delayNanos();
    }

    @Override
    public void startTicks(long periodNanos) {
      Runnable ticks =
          () -> {
            do {
              LockSupport.parkNanos(periodNanos);
            } while (backend.onTick(System.nanoTime()));
          };
      Thread.ofVirtual()
          .name("lazyloop-overload")
          .inheritInheritableThreadLocals(false)
          .start(ticks);
    }
  }

  /**
   * The settings of a filter. A value out of range throws {@link IllegalArgumentException}.
   *
   * <p>A pattern is a path within the application, such as {@code /login}, or one with all below
   * it, such as {@code /reports/**}. An exact pattern wins, and then the longest.
   */
  public static final class Builder {
    private final Map<String, Optional<Priority>> bands = new HashMap<>();
    private Duration targetDelay = DEFAULT_TARGET_DELAY;
    private int maxConcurrency = 100_000;
    private int status = 429;
    private long retryAfterSeconds = 1;

    private Builder() {
      exempt("/health/**").exempt("/healthz").exempt("/livez").exempt("/readyz");
    }

    /**
     * Sets the wait that, if it lasts, means overload. The default is 50 ms.
     *
     * @param target more than zero
     * @return this builder
     */
    public Builder targetDelay(Duration target) {
      check(target.isPositive(), "the target delay must be positive, not " + target);
      targetDelay = target;
      return this;
    }

    /**
     * Sets the most requests that run at once, streams included. The default is 100,000.
     *
     * @param requests at least 1
     * @return this builder
     */
    public Builder maxConcurrency(int requests) {
      check(requests >= 1, "the maximum concurrency must be at least 1, not " + requests);
      maxConcurrency = requests;
      return this;
    }

    /**
     * Sets the status of a refusal. The default is 429, because Tomcat closes the connection after
     * a 503, and a new one costs more than the refusal.
     *
     * @param code from 400 to 599
     * @return this builder
     */
    public Builder status(int code) {
      check(code >= 400 && code <= 599, "a refusal's status is from 400 to 599, not " + code);
      status = code;
      return this;
    }

    /**
     * Sets a refusal's {@code Retry-After}. The default is a second.
     *
     * @param pause zero or more; it is rounded up to whole seconds
     * @return this builder
     */
    public Builder retryAfter(Duration pause) {
      check(!pause.isNegative(), "Retry-After cannot be negative, as is " + pause);
      retryAfterSeconds = pause.plusSeconds(1).minusNanos(1).toSeconds();
      return this;
    }

    /**
     * Puts paths in a band. Others are in the medium one, and the low one is refused first.
     *
     * @param pattern the paths
     * @param band their band
     * @return this builder
     */
    public Builder band(String pattern, Priority band) {
      return rule(pattern, Optional.of(requireNonNull(band, "band")));
    }

    /**
     * Lets paths pass uncounted, so that they are never refused. {@code /health/**}, {@code
     * /healthz}, {@code /livez} and {@code /readyz} are exempt from the start.
     *
     * @param pattern the paths
     * @return this builder
     */
    public Builder exempt(String pattern) {
      return rule(pattern, Optional.empty());
    }

    /** {@return a new filter} */
    public OverloadFilter build() {
      return new OverloadFilter(this);
    }

    private Builder rule(String pattern, Optional<Priority> band) {
      var _ = PathRules.pathOf(pattern);
      bands.put(pattern, band);
      return this;
    }

    private static void check(boolean holds, String problem) {
      if (!holds) {
        throw new IllegalArgumentException(problem);
      }
    }
  }
}
