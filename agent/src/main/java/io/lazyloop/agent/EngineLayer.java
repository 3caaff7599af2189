package io.lazyloop.agent;

import java.io.File;
import java.lang.instrument.Instrumentation;
import java.lang.module.Configuration;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.zip.ZipFile;

/**
 * Loads the engine as a named module in a private layer. The JDK's internals open to that module
 * alone, and it opens nothing to the application. No lambdas here: the first one costs start-up
 * time.
 */
final class EngineLayer extends ModuleReference
    implements ModuleFinder, Function<String, ClassLoader> {
  private static final String MODULE = "lazyloop";
  private static final String ENTRY_PACKAGE = "io.lazyloop.agent.entry";

  private final EngineLoader loader;

  private EngineLayer(EngineLoader loader) {
    super(ModuleDescriptor.newModule(MODULE).packages(loader.packages()).build(), null);
    this.loader = loader;
  }

  /** Starts the engine, and returns the entries of its {@link Handle}. */
  static Map<?, ?> start(Map<String, String> options, Instrumentation instrumentation)
      throws Exception {
    EngineLayer layer;
    try (ZipFile jar =
        new ZipFile(
            new File(
                EngineLayer.class.getProtectionDomain().getCodeSource().getLocation().toURI()))) {
      layer = new EngineLayer(new EngineLoader(jar));
    }
    layer.define();
    // The one exported package has nothing public but this entry point, which needs an
    // Instrumentation.
    @SuppressWarnings("unchecked")
    var entry =
        (BiFunction<Map<String, String>, Instrumentation, Map<?, ?>>)
            layer.loader.loadClass(ENTRY_PACKAGE + ".Entry").getConstructor().newInstance();
    return entry.apply(options, instrumentation);
  }

  private void define() {
    ModuleLayer boot = ModuleLayer.boot();
    Configuration configuration =
        boot.configuration().resolve(this, ModuleFinder.of(), Set.of(MODULE));
    ModuleLayer.Controller controller =
        ModuleLayer.defineModules(configuration, List.of(boot), this);
    Module engine = controller.layer().findModule(MODULE).orElseThrow();
    for (Module module : boot.modules()) {
      if (module.getClassLoader() == null) {
        controller.addReads(engine, module);
      }
    }
    controller.addExports(engine, ENTRY_PACKAGE, EngineLayer.class.getModule());
  }

  @Override
  public Optional<ModuleReference> find(String name) {
    return name.equals(MODULE) ? Optional.of(this) : Optional.empty();
  }

  @Override
  public Set<ModuleReference> findAll() {
    return Set.of(this);
  }

  @Override
  public ModuleReader open() {
    throw new UnsupportedOperationException("the engine's loader has the classes");
  }

  @Override
  public ClassLoader apply(String module) {
    return loader;
  }
}
