package io.lazyloop.jmh.suite;

import static io.lazyloop.jmh.suite.Metric.CPU_PER_REQUEST;
import static io.lazyloop.jmh.suite.Metric.GOODPUT;
import static io.lazyloop.jmh.suite.Metric.MEMORY;
import static io.lazyloop.jmh.suite.Metric.P50;
import static io.lazyloop.jmh.suite.Metric.P99;
import static io.lazyloop.jmh.suite.Metric.QUICK_P99;
import static io.lazyloop.jmh.suite.Metric.SLOW_P99;
import static io.lazyloop.jmh.suite.Metric.THROUGHPUT;
import static io.lazyloop.jmh.suite.Metric.USER_CPU_PER_REQUEST;
import static io.lazyloop.jmh.suite.ServerWorkload.Placement.ONE_CPU;
import static io.lazyloop.jmh.suite.ServerWorkload.Placement.SHARED;

import io.lazyloop.jmh.servers.Service;
import io.lazyloop.jmh.suite.ServerWorkload.Placement;
import io.lazyloop.jmh.suite.ServerWorkload.Point;
import io.lazyloop.testkit.Machine;
import io.lazyloop.testkit.Pinning;
import io.lazyloop.testkit.load.Load;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Every workload, in the order of the report. */
final class Catalogue {
  static final List<String> QUICK =
      List.of(
          "echo",
          "light",
          "mixed.pinned",
          "overload.lane",
          "scheduler",
          "socket",
          "parked.untimed");

  private static final List<Metric> COST = List.of(CPU_PER_REQUEST, THROUGHPUT);
  private static final List<Metric> COST_AND_LATENCY = List.of(CPU_PER_REQUEST, P50, P99);
  private static final List<Point> OVERLOADS =
      points(rate -> Load.paced(256, rate), 1_000, 2_000, 4_000, 20_000);

  private static final List<ServerWorkload> SERVERS =
      List.of(
          new ServerWorkload(
              "echo",
              "64-byte echo, flat out, on one CPU.",
              "connections",
              Service.ECHO,
              ONE_CPU,
              points(count -> Load.flatOut(count, 64), 1, 256),
              COST),
          new ServerWorkload(
              "light",
              "64-byte echo on 64 connections, well below capacity, on all CPUs.",
              "requests/s",
              Service.ECHO,
              SHARED,
              points(rate -> Load.paced(64, rate), 20_000),
              COST_AND_LATENCY),
          new ServerWorkload(
              "latency",
              "64-byte echo on 256 connections at a rising rate, on one CPU.",
              "requests/s",
              Service.ECHO,
              ONE_CPU,
              points(rate -> Load.paced(256, rate), 10_000, 40_000, 80_000),
              COST_AND_LATENCY),
          new ServerWorkload(
              "connections",
              "64-byte echo, flat out, on one CPU.",
              "connections",
              Service.ECHO,
              ONE_CPU,
              points(count -> Load.flatOut(count, 64), 1_000, 10_000),
              List.of(CPU_PER_REQUEST, USER_CPU_PER_REQUEST, MEMORY)),
          new ServerWorkload(
              "sizes",
              "Echo through a 64 KB buffer on 16 connections, flat out, on one CPU.",
              "bytes",
              Service.ECHO,
              ONE_CPU,
              points(bytes -> Load.flatOut(16, bytes), 16 << 10, 1 << 20),
              COST),
          new ServerWorkload(
              "connect",
              "A new connection for each 64-byte echo, on one CPU.",
              "requests/s",
              Service.ECHO,
              ONE_CPU,
              points(rate -> Load.reconnecting(64, rate), 5_000),
              COST_AND_LATENCY),
          new ServerWorkload(
              "proxy",
              "A TCP proxy in front of an echo server, flat out, on one CPU.",
              "connections",
              Service.PROXY,
              ONE_CPU,
              points(count -> Load.flatOut(count, 64), 64),
              COST),
          new ServerWorkload(
              "tls",
              "64-byte echo over TLS 1.3, flat out, on one CPU.",
              "connections",
              Service.TLS,
              ONE_CPU,
              points(count -> Load.flatOut(count, 64), 64),
              COST),
          new ServerWorkload(
              "cold-files",
              "Each request reads 4 KB past the page cache, flat out, on one CPU.",
              "connections",
              Service.FILE,
              ONE_CPU,
              points(count -> Load.flatOut(count, 64), 64),
              COST),
          mixed("mixed.pinned", ONE_CPU, "one CPU"),
          mixed("mixed.shared", SHARED, "all CPUs"),
          new ServerWorkload(
              "overload.plain",
              "Each request computes for 0.5 ms on one CPU, so capacity is at most 2,000 a second.",
              "requests/s",
              Service.WORK,
              ONE_CPU,
              OVERLOADS,
              List.of(GOODPUT)),
          new ServerWorkload(
              "overload.lane",
              "The same 0.5 ms of work behind a lane, which refuses what it cannot start soon.",
              "requests/s",
              Service.LANE,
              ONE_CPU,
              OVERLOADS,
              List.of(GOODPUT)));

  /**
   * On one CPU a server has one loop, so these run again where the scheduler has choices to make.
   */
  private static final List<String> ALSO_UNPINNED =
      List.of("echo", "connections", "sizes", "connect", "proxy", "tls", "cold-files");

  private Catalogue() {}

  static List<Workload> all() {
    var all = new ArrayList<Workload>(SERVERS);
    SERVERS.stream()
        .filter(server -> ALSO_UNPINNED.contains(server.name()))
        .map(ServerWorkload::unpinned)
        .forEach(all::add);
    all.add(new ArrivalsWorkload(true));
    all.add(new ArrivalsWorkload(false));
    all.addAll(JmhWorkload.all());
    all.add(new ParkedWorkload(false));
    all.add(new ParkedWorkload(true));
    return all;
  }

  /** A name also selects its group: {@code parked} is {@code parked.timed} and the rest. */
  static boolean selects(String name, String candidate) {
    return candidate.equals(name) || candidate.startsWith(name + ".");
  }

  private static ServerWorkload mixed(String name, Placement placement, String where) {
    int cpus = placement == ONE_CPU && Pinning.isPossible() ? 1 : Machine.CPUS;
    return new ServerWorkload(
        name,
        "Requests that compute for 50 µs, at random among a few of 50 ms that need half of "
            + where
            + ".",
        "requests/s",
        Service.MIXED,
        placement,
        points(rate -> Load.mixed(rate, cpus), 2_000),
        List.of(QUICK_P99, SLOW_P99));
  }

  private static List<Point> points(IntFunction<Load> load, int... values) {
    return IntStream.of(values).mapToObj(x -> new Point(String.valueOf(x), load.apply(x))).toList();
  }
}
