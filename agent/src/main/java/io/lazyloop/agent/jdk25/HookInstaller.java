package io.lazyloop.agent.jdk25;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassElement;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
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
import jdk.internal.access.SharedSecrets;
import org.jspecify.annotations.Nullable;

/**
 * Puts every hook into its JDK class, or none. It stays registered, so that the hooks are put back
 * when another agent has one of those classes transformed again.
 */
public final class HookInstaller implements ClassFileTransformer {
  private static final ClassLoader PLATFORM = ClassLoader.getPlatformClassLoader();

  private final Instrumentation instrumentation;
  private final List<Hook> hooks;

  /** Filled by the constructor; the keys are internal class names. */
  private final Map<String, List<Hook>> byClass = new HashMap<>();

  /** Written by any thread that has a hooked class loaded or transformed. */
  private final Set<Hook> written =
      Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));

  /** Written by the same threads. It is kept because the JVM drops what a transformer throws. */
  private volatile @Nullable Throwable failure;

  private final List<Class<?>> classes = new ArrayList<>();

  /** The late hooks go in if and when something else loads their class. */
  public HookInstaller(Instrumentation instrumentation, List<Hook> hooks, List<Hook> late) {
    this.instrumentation = instrumentation;
    this.hooks = hooks;
    index(hooks);
    index(late);
  }

  private void index(List<Hook> added) {
    for (Hook hook : added) {
      String name = hook.owner().replace('.', '/');
      List<Hook> ofClass = byClass.getOrDefault(name, new ArrayList<>());
      ofClass.add(hook);
      byClass.put(name, ofClass);
    }
  }

  /**
   * Loads the classes and does not initialise them: that would fix system properties, such as
   * {@code java.net.preferIPv4Stack}, that an application may yet set.
   *
   * @throws UnsupportedOperationException if a hook has no place in this JDK
   */
  public void install() throws UnmodifiableClassException {
    instrumentation.addTransformer(this, true);
    for (Hook hook : hooks) {
      Class.forName(Object.class.getModule(), hook.owner());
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
    Throwable failed = failure;
    if (failed != null) {
      throw new UnsupportedOperationException("cannot hook this JDK: " + failed, failed);
    }
    for (Hook hook : hooks) {
      if (!written.contains(hook)) {
        throw new UnsupportedOperationException("this JDK has no " + hook.describe());
      }
    }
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
    List<Hook> ofClass = loader == null || loader.equals(PLATFORM) ? byClass.get(name) : null;
    if (ofClass == null) {
      return null;
    }
    try {
      if (!module.equals(Object.class.getModule())) {
        // Not every module of the JDK can see the gateway's package.
        SharedSecrets.getJavaLangAccess()
            .addExports(Object.class.getModule(), Gateway.TYPE.packageName(), module);
      }
      ClassFile files = ClassFile.of(ClassFile.DebugElementsOption.DROP_DEBUG);
      ClassModel model = files.parse(classFile);
      return files.transformClass(model, new Methods(model, ofClass, written));
    } catch (RuntimeException | LinkageError failed) {
      failure = failed;
      return null;
    }
  }

  private record Methods(ClassModel owner, List<Hook> hooks, Set<Hook> written)
      implements ClassTransform {
    @Override
    public void accept(ClassBuilder type, ClassElement element) {
      if (element instanceof MethodModel method) {
        String signature =
            method.methodName().stringValue().concat(method.methodType().stringValue());
        List<Hook> ofMethod = new ArrayList<>();
        for (Hook hook : hooks) {
          if (hook.method().equals(signature)) {
            ofMethod.add(hook);
          }
        }
        if (!ofMethod.isEmpty()) {
          type.transformMethod(
              method,
              MethodTransform.transformingCode(new HookWriter(owner, method, ofMethod, written)));
          return;
        }
      }
      type.with(element);
    }
  }
}
