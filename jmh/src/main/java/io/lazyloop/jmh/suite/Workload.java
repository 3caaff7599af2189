package io.lazyloop.jmh.suite;

import java.util.List;

/** One table of the report: some work, measured at one or more points on several peers. */
interface Workload {
  /** Names it on the command line, and names its file. */
  String name();

  /** A sentence for the report. */
  String description();

  /** What its points count, or nothing where they speak for themselves. */
  String axis();

  boolean suits(Peer peer);

  Results measure(List<Peer> peers, Effort effort, Launcher launcher) throws Exception;
}
