package io.lazyloop.agent;

import java.io.File;
import java.lang.instrument.Instrumentation;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.zip.ZipFile;

/**
 * Loads the engine as a named module of its own loader. The JDK's internals open to that module
 * alone, and it opens nothing to the application. No lambdas here: each costs start-up time.
 */
final class EngineModule {
  private static final String ENTRY_PACKAGE = "io.lazyloop.agent.entry";

  private EngineModule() {}

  /** Starts the engine, and returns the entries of its {@link Handle}. */
  static Map<?, ?> start(Map<String, String> options, Instrumentation instrumentation)
      throws Exception {
    EngineLoader loader;
    try (ZipFile jar =
        new ZipFile(
            new File(
                EngineModule.class.getProtectionDomain().getCodeSource().getLocation().toURI()))) {
      loader = new EngineLoader(jar);
    }
    Set<Module> reads = new HashSet<>();
    for (Module module : ModuleLayer.boot().modules()) {
      if (module.getClassLoader() == null) {
        reads.add(module);
      }
    }
    // The one exported package has nothing public but the entry point, which needs an
    // Instrumentation.
    Map<String, Set<Module>> exports =
        Map.of(ENTRY_PACKAGE, Set.of(EngineModule.class.getModule()));
    EngineLoader second = new EngineLoader(loader);
    instrumentation.redefineModule(
        define(loader, second, instrumentation), reads, exports, Map.of(), Set.of(), Map.of());
    BiFunction<Map<String, String>, Instrumentation, Map<?, ?>> entry =
        newFunction(loader, ENTRY_PACKAGE + ".Entry", second);
    return entry.apply(options, instrumentation);
  }

  /**
   * Defining takes an internal package of the JDK. That opens only to a second loader, to which
   * only the engine refers, because the application could break into an unnamed module that it
   * found.
   */
  private static Module define(
      EngineLoader loader, EngineLoader second, Instrumentation instrumentation)
      throws ReflectiveOperationException {
    Map<String, Set<Module>> exports =
        Map.of("jdk.internal.access", Set.of(second.getUnnamedModule()));
    instrumentation.redefineModule(
        Object.class.getModule(), Set.of(), exports, Map.of(), Set.of(), Map.of());
    BiFunction<ClassLoader, Set<String>, Module> definer =
        newFunction(second, "io.lazyloop.agent.jdk.ModuleDefiner");
    return definer.apply(loader, loader.packages());
  }

  @SuppressWarnings("unchecked")
  private static <A, B, R> BiFunction<A, B, R> newFunction(
      ClassLoader loader, String className, Object... arguments)
      throws ReflectiveOperationException {
    return (BiFunction<A, B, R>)
        loader.loadClass(className).getConstructors()[0].newInstance(arguments);
  }
}
