package io.lazyloop.agent.jdk.hooks;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import jdk.internal.access.SharedSecrets;
import org.jspecify.annotations.Nullable;

/**
 * Puts the hooks into their JDK classes: all that are required, and each {@link Feature} whole or
 * not at all. It stays registered, so that the hooks are put back when another agent has one of
 * those classes transformed again.
 */
public final class HookInstaller implements ClassFileTransformer {
  private static final ClassLoader PLATFORM = ClassLoader.getPlatformClassLoader();

  private final Instrumentation instrumentation;
  private final List<Hook> required;
  private final Map<Feature, List<Hook>> features;
  private final List<Hook> late;

  // Written by the thread that starts the agent.
  private final Map<Feature, String> lost = new TreeMap<>();
  private final List<Class<?>> classes = new ArrayList<>();

  /** Replaced whole by that thread. The keys are internal class names. */
  private volatile Map<String, List<Hook>> byClass = Map.of();

  /** Written by any thread that has a hooked class loaded or transformed. */
  private final Set<Hook> written =
      Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));

  /** By class. Written by the same threads, because the JVM drops what a transformer throws. */
  private final Map<String, Throwable> failures = new ConcurrentHashMap<>();

  /** The late hooks go in if and when something else loads their class. */
  public HookInstaller(
      Instrumentation instrumentation,
      List<Hook> required,
      Map<Feature, List<Hook>> features,
      List<Hook> late) {
    this.instrumentation = instrumentation;
    this.required = required;
    this.features = features;
    this.late = late;
  }

  /**
   * Loads the classes and does not initialise them: that would fix system properties, such as
   * {@code java.net.preferIPv4Stack}, that an application may yet set.
   *
   * @throws UnsupportedOperationException if a required hook has no place in this JDK
   */
  public void install() throws UnmodifiableClassException {
    index();
    instrumentation.addTransformer(this, true);
    for (Hook hook : PreparedClasses.SAVE_IN == null ? atStartUp() : all()) {
      load(hook.owner());
    }
    List<Class<?>> loadedEarlier = new ArrayList<>();
    for (Class<?> type : instrumentation.getAllLoadedClasses()) {
      List<Hook> ofClass = byClass.get(type.getName().replace('.', '/'));
      ClassLoader loader = type.getClassLoader();
      if (ofClass != null && (loader == null || loader.equals(PLATFORM))) {
        classes.add(type);
        if (!written.contains(ofClass.getFirst())) {
          loadedEarlier.add(type);
        }
      }
    }
    instrumentation.retransformClasses(loadedEarlier.toArray(new Class<?>[0]));
    String refusal = whyIncomplete(required);
    if (refusal != null) {
      throw new UnsupportedOperationException(refusal);
    }
    dropIncompleteFeatures();
    PreparedClasses.save();
  }

  private static void load(String className) {
    try {
      Class.forName(className, false, PLATFORM);
    } catch (ClassNotFoundException ignored) {
      // Its hooks are reported as having no place.
    }
  }

  private void dropIncompleteFeatures() throws UnmodifiableClassException {
    for (Map.Entry<Feature, List<Hook>> feature : features.entrySet()) {
      String reason = whyIncomplete(feature.getValue());
      if (reason != null) {
        lost.put(feature.getKey(), reason);
      }
    }
    if (!lost.isEmpty()) {
      index();
      instrumentation.retransformClasses(classes.toArray(new Class<?>[0]));
    }
  }

  private @Nullable String whyIncomplete(List<Hook> hooks) {
    for (Hook hook : hooks) {
      if (!written.contains(hook)) {
        Throwable failure = failures.get(hook.owner());
        return failure == null
            ? "this JDK has no " + hook.describe()
            : hook.owner() + " cannot be hooked: " + failure;
      }
    }
    return null;
  }

  private List<Hook> atStartUp() {
    List<Hook> hooks = new ArrayList<>(required);
    for (Map.Entry<Feature, List<Hook>> feature : features.entrySet()) {
      if (has(feature.getKey())) {
        hooks.addAll(feature.getValue());
      }
    }
    return hooks;
  }

  /** The hooks that are in, or that may go in. */
  public List<Hook> all() {
    List<Hook> hooks = atStartUp();
    hooks.addAll(late);
    return hooks;
  }

  private void index() {
    Map<String, List<Hook>> index = new HashMap<>();
    for (Hook hook : all()) {
      String name = hook.owner().replace('.', '/');
      List<Hook> ofClass = index.getOrDefault(name, new ArrayList<>());
      ofClass.add(hook);
      index.put(name, ofClass);
    }
    byClass = index;
  }

  /** Returns false for a feature that {@link #install} had to leave out. */
  public boolean has(Feature feature) {
    return !lost.containsKey(feature);
  }

  /** One line that says which features were left out and why, or null if none was. */
  public @Nullable String losses() {
    List<String> losses = new ArrayList<>();
    for (Map.Entry<Feature, String> loss : lost.entrySet()) {
      losses.add(loss.getKey().describeLoss(loss.getValue()));
    }
    return losses.isEmpty() ? null : String.join("; ", losses);
  }

  /** The hooked classes that were loaded when {@link #install} ran. */
  public List<Class<?>> classes() {
    return classes;
  }

  public void uninstall() throws UnmodifiableClassException {
    instrumentation.removeTransformer(this);
    instrumentation.retransformClasses(classes.toArray(new Class<?>[0]));
  }

  @Override
  public byte @Nullable [] transform(
      Module module,
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] classFile) {
    List<Hook> ofClass =
        name != null && (loader == null || loader.equals(PLATFORM)) ? byClass.get(name) : null;
    if (ofClass == null) {
      return null;
    }
    String owner = ofClass.getFirst().owner();
    try {
      if (!module.equals(Object.class.getModule())) {
        // Not every module of the JDK can see the gateway's package.
        SharedSecrets.getJavaLangAccess()
            .addExports(Object.class.getModule(), Gateway.TYPE.packageName(), module);
      }
      byte[] prepared = PreparedClasses.find(owner, classFile, ofClass);
      if (prepared != null) {
        written.addAll(ofClass);
        return prepared;
      }
      Set<Hook> placed = Collections.newSetFromMap(new IdentityHashMap<>());
      byte[] hooked = HookWriter.write(classFile, ofClass, placed);
      if (placed.size() == ofClass.size()) {
        PreparedClasses.add(owner, classFile, ofClass, hooked);
      }
      written.addAll(placed);
      return hooked;
    } catch (RuntimeException | LinkageError failed) {
      failures.put(owner, failed);
      return null;
    }
  }
}
