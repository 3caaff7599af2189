package io.lazyloop.agent.engine;

import io.lazyloop.agent.connections.ConnectionLimit;
import io.lazyloop.agent.conversion.Conversion;
import io.lazyloop.agent.diagnostics.Diagnostics;
import io.lazyloop.agent.diagnostics.Text;
import io.lazyloop.agent.jdk.ChannelUsers;
import io.lazyloop.agent.jdk.JavaBase;
import io.lazyloop.agent.jdk.Selectors;
import io.lazyloop.agent.jdk.Spawns;
import io.lazyloop.agent.jdk.hooks.Feature;
import io.lazyloop.agent.jdk.hooks.Gateway;
import io.lazyloop.agent.jdk.hooks.Hook;
import io.lazyloop.agent.jdk.hooks.HookInstaller;
import io.lazyloop.agent.jdk.hooks.HookTable;
import io.lazyloop.internal.io.Backend;
import io.lazyloop.internal.io.CarrierBuffers;
import io.lazyloop.internal.io.Completion;
import io.lazyloop.internal.io.Io;
import io.lazyloop.internal.io.NativeCode;
import io.lazyloop.internal.io.file.FileReads;
import io.lazyloop.internal.io.poll.Waits;
import io.lazyloop.internal.io.uuid.Uuids;
import io.lazyloop.internal.loop.Scheduler;
import io.lazyloop.internal.loop.Settings;
import io.lazyloop.internal.machine.JvmMachine;
import io.lazyloop.internal.relief.ReliefService;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Starts the runtime: opens a backend, hooks the JDK, starts the loops and tests them. */
public final class Engine {
  private static final String OFF = "off";

  /** Tiny queues and a threshold near zero, so that the rare paths run all the time. */
  private static final String STRESS_PROPERTY = "lazyloop.internal.stress";

  private static final int STRESS_QUEUE_CAPACITY = 8;
  private static final long STRESS_STALL_NANOS = 50_000;

  private Engine() {}

  /**
   * Returns the entries of the library's handle. If it throws, the JVM is as it was.
   *
   * @throws IllegalArgumentException if the options ask for what this system cannot do
   * @throws UnsupportedOperationException if this JDK cannot be served
   */
  public static Map<String, Object> start(
      Map<String, String> options, Instrumentation instrumentation) {
    try {
      JavaBase.openToEngine(instrumentation);
      if (JavaBase.isTraining()) {
        // The JVM leaves changed classes out, and crashes on a cache that lacks one of its core
        // classes.
        throw new UnsupportedOperationException(
            "this is a training run, and an AOT cache cannot hold hooked classes");
      }
      return LibraryHandle.entries(
          start(
              new Backends(options.getOrDefault("backend", ""), settings(options)),
              options,
              instrumentation));
    } catch (ExecutionException failed) {
      throw failed.getCause() instanceof RuntimeException cause
          ? cause
          : new IllegalStateException(failed.getCause());
    } catch (ReflectiveOperationException
        | UnmodifiableClassException
        | InterruptedException failed) {
      throw new IllegalStateException(failed);
    }
  }

  private static Scheduler start(
      Backends backends, Map<String, String> options, Instrumentation instrumentation)
      throws ExecutionException,
          ReflectiveOperationException,
          UnmodifiableClassException,
          InterruptedException {
    // Linking the native calls takes about as long as installing the hooks, so the two run side by
    // side.
    FutureTask<Backends.Opened> opening = new FutureTask<>(backends);
    Thread opener = new Thread(opening, "lazyloop-start");
    opener.setDaemon(true);
    opener.start();

    Backend expected = Backends.candidates(backends.option()).getFirst();
    String threads = options.getOrDefault("threads", OFF);
    String maxConnections = options.getOrDefault("max-connections", OFF);
    boolean convertsThreads = !threads.equals(OFF);
    boolean limitsConnections = !maxConnections.equals(OFF);
    boolean convertsLibrariesOnly = !convertsThreads && "auto".equals(options.get("io-threads"));
    Conversion.prepare(options);
    if (limitsConnections) {
      ConnectionLimit.prepare(Integer.parseInt(maxConnections));
    }
    List<Hook> hooks = HookTable.required(expected, convertsThreads, limitsConnections);
    List<Hook> late = HookTable.diagnostic();
    Map<Feature, List<Hook>> features = HookTable.features(expected, convertsLibrariesOnly);
    HookInstaller installer = new HookInstaller(instrumentation, hooks, features, late);
    Gateway gateway = new Gateway(installer.all());
    boolean running = false;
    try {
      installer.install();
      Io.initialize(
          Completion.class, CarrierBuffers.class, NativeCode.class, Uuids.class, Spawns.class);
      Waits.loadClasses();
      Backends.Opened opened = opening.get();
      if (opened.backend().isLinux() != expected.isLinux()) {
        installer.uninstall(); // the fallback has fewer hooks, and no handler of its own
        hooks = HookTable.required(opened.backend(), convertsThreads, limitsConnections);
        features = HookTable.features(opened.backend(), convertsLibrariesOnly);
        installer = new HookInstaller(instrumentation, hooks, features, late);
        installer.install();
      }
      String losses = installer.losses();
      if (losses != null && Boolean.parseBoolean(options.get("strict"))) {
        throw new UnsupportedOperationException(losses);
      }
      if (opened.backend().isLinux() && installer.has(Feature.SOCKETS)) {
        Io.initialize(Selectors.class);
      }
      if (opened.backend().isLinux() && installer.has(Feature.FILES)) {
        Io.initialize(ChannelUsers.class);
        FileReads.loadClasses();
      }
      Settings settings = backends.settings();
      JvmMachine machine =
          new JvmMachine(opened.backend().isLinux(), installer.has(Feature.PRIORITIES));
      ReliefService relief = new ReliefService(settings, machine, opened.pollers());
      Scheduler scheduler = relief.scheduler;
      Io.install(relief, machine, opened.backend());
      relief.start();
      gateway.switchOn();
      if (installer.has(Feature.NATIVE_CODE)) {
        NativeCode.lookBack(instrumentation.getAllLoadedClasses(), JavaBase.jvmOptions());
      } else {
        NativeCode.assumeInUse();
      }
      SelfTest.passOrThrow(scheduler);
      machine.forgetChildren(); // The test's cold code may have counted as a child that computes.
      Diagnostics.start(
          options.getOrDefault("stall-report", ""),
          backends.settings().stallNanos(),
          installer.classes());
      Conversion.rewriteClasses(instrumentation, installer);
      if (losses != null) {
        System.err.println("lazyloop: " + Text.oneLine(losses));
      }
      running = true;
      return scheduler;
    } finally {
      if (!running) {
        gateway.switchOff();
        installer.uninstall();
        opening.get(); // a named backend that cannot load is the first thing to say
      }
    }
  }

  private static Settings settings(Map<String, String> options) {
    String loops = options.getOrDefault("loops", "");
    int count =
        loops.equals("auto")
            ? Integer.getInteger(
                "jdk.virtualThreadScheduler.parallelism",
                Runtime.getRuntime().availableProcessors())
            : Integer.parseInt(loops);
    int maxCarriers =
        Math.clamp(
            Integer.getInteger(
                "jdk.virtualThreadScheduler.maxPoolSize", Settings.defaultMaxCarriers(count)),
            1,
            Short.MAX_VALUE);
    boolean stress = Boolean.getBoolean(STRESS_PROPERTY);
    return new Settings(
        Math.min(count, maxCarriers),
        maxCarriers,
        stress ? STRESS_STALL_NANOS : Long.parseLong(options.getOrDefault("stall", "")),
        stress ? STRESS_QUEUE_CAPACITY : Settings.DEFAULT_QUEUE_CAPACITY);
  }
}
