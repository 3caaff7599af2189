package io.lazyloop.agent.diagnostics;

import static java.util.Comparator.comparingLong;

import io.lazyloop.metrics.StallSite;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Stalled time, by kind and method. The stall reporter writes and anyone reads, under its monitor.
 */
final class StallSites {
  static final StallSites ALL = new StallSites();

  /** When it is full, the site with the least time makes room. */
  private static final int CAPACITY = 64;

  /** The part of one stall that is spent at one site. */
  static final class Visit {
    private final Site site;
    private long nanos;
    private long creditedUntilNanos;

    private Visit(Site site) {
      this.site = site;
    }
  }

  private static final class Site {
    final String key;
    final String kind;
    final String frame;
    long stalls;
    long totalNanos;
    long longestNanos;

    Site(String key, String kind, String frame) {
      this.key = key;
      this.kind = kind;
      this.frame = frame;
    }
  }

  private final Map<String, Site> sites = new HashMap<>();

  /** Visits that nobody looks at until they end, so a reader brings them up to date. */
  private final Set<Visit> unattended = new HashSet<>();

  // Unlike the sums over the sites, these never fall.
  private long stalls;
  private long stalledNanos;

  private StallSites() {}

  synchronized long stalls() {
    return stalls;
  }

  synchronized long stalledNanos() {
    creditUnattended();
    return stalledNanos;
  }

  /** The visit that a sample belongs to: the current one, unless the thread has moved on. */
  synchronized Visit visit(@Nullable Visit current, StallSample sample) {
    StackTraceElement frame = sample.site();
    String key = sample.kind() + " " + frame.getClassName() + "." + frame.getMethodName();
    Site site = sites.get(key);
    if (site == null) {
      if (sites.size() == CAPACITY) {
        creditUnattended();
        sites.remove(Collections.min(sites.values(), comparingLong(old -> old.totalNanos)).key);
      }
      StackTraceElement bare =
          new StackTraceElement(
              frame.getClassName(),
              frame.getMethodName(),
              frame.getFileName(),
              frame.getLineNumber());
      site = new Site(key, sample.kind(), bare.toString());
      sites.put(key, site);
    } else if (current != null && current.site.equals(site)) {
      return current;
    }
    site.stalls++;
    stalls += current == null ? 1 : 0;
    return new Visit(site);
  }

  synchronized void credit(Visit visit, long nanos) {
    stalledNanos += nanos;
    visit.nanos += nanos;
    visit.site.totalNanos += nanos;
    visit.site.longestNanos = Math.max(visit.site.longestNanos, visit.nanos);
  }

  /** From now on all time counts for the visit, until {@link #end}. */
  synchronized void leaveUnattended(Visit visit) {
    visit.creditedUntilNanos = System.nanoTime();
    unattended.add(visit);
  }

  synchronized void end(Visit visit) {
    if (unattended.remove(visit)) {
      credit(visit, System.nanoTime() - visit.creditedUntilNanos);
    }
  }

  private void creditUnattended() {
    long now = System.nanoTime();
    for (Visit visit : unattended) {
      credit(visit, now - visit.creditedUntilNanos);
      visit.creditedUntilNanos = now;
    }
  }

  synchronized List<StallSite> worstFirst() {
    creditUnattended();
    return sites.values().stream()
        .map(s -> new StallSite(s.kind, s.frame, s.stalls, s.totalNanos, s.longestNanos))
        .sorted(comparingLong(StallSite::totalNanos).reversed())
        .toList();
  }
}
