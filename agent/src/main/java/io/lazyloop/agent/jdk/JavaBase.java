package io.lazyloop.agent.jdk;

import io.lazyloop.bridge.CFunction;
import io.lazyloop.internal.io.Io;
import io.lazyloop.internal.jdk.Jdk;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import jdk.internal.access.SharedSecrets;
import jdk.internal.logger.LazyLoggers;
import jdk.internal.misc.CDS;
import jdk.internal.misc.Unsafe;
import jdk.internal.misc.VM;
import org.jspecify.annotations.Nullable;

/** Access to the JDK's own module: its internal packages, its class loader and static fields. */
public final class JavaBase {
  private static final Module BASE = Object.class.getModule();
  private static final List<String> INTERNAL_PACKAGES =
      List.of(
          "jdk.internal.access",
          "jdk.internal.foreign.abi",
          "jdk.internal.foreign.abi.x64",
          "jdk.internal.loader",
          "jdk.internal.logger",
          "jdk.internal.misc",
          "jdk.internal.reflect",
          "jdk.internal.vm",
          "sun.net",
          "sun.nio.ch");

  private JavaBase() {}

  /** Opens the JDK's internals to the engine's module alone. Nothing else here works before it. */
  public static void openToEngine(Instrumentation instrumentation)
      throws ReflectiveOperationException {
    Module engine = JavaBase.class.getModule();
    Map<String, Set<Module>> exports = new HashMap<>();
    for (String name : INTERNAL_PACKAGES) {
      exports.put(name, Set.of(engine));
    }
    instrumentation.redefineModule(BASE, Set.of(), exports, Map.of(), Set.of(), Map.of());
    Member.ENABLE_NATIVE_ACCESS.method().invoke(SharedSecrets.getJavaLangAccess(), engine);
    Jdk.install(new ThreadInternals());
    Io.install(new IoInternals());
    CFunction.linkWith(new DirectFunction.Linking());
  }

  /** The options that this JVM was started with, which JMX would be slow to give. */
  public static List<String> jvmOptions() {
    String[] options = VM.getRuntimeArguments();
    return options == null ? List.of() : List.of(options);
  }

  /** Whether this JVM records which classes an AOT cache or a CDS archive is to hold. */
  public static boolean isTraining() {
    return CDS.isDumpingStaticArchive();
  }

  /** Loads a class of {@code java.base}, and does not initialise it. */
  static Class<?> classNamed(String name) {
    Class<?> type = Class.forName(BASE, name);
    if (type == null) {
      throw new UnsupportedOperationException("this JDK has no " + name);
    }
    return type;
  }

  /** Adds a class to {@code java.base}. */
  public static Class<?> define(byte[] classFile) {
    return Unsafe.getUnsafe().defineClass(null, classFile, 0, classFile.length, null, null);
  }

  public static void setStatic(Class<?> type, String name, @Nullable Object value)
      throws NoSuchFieldException {
    Unsafe unsafe = Unsafe.getUnsafe();
    Field field = type.getDeclaredField(name);
    unsafe.putReferenceVolatile(
        unsafe.staticFieldBase(field), unsafe.staticFieldOffset(field), value);
  }

  /** The platform's MBean server, if it has been made and its maker is among these classes. */
  public static @Nullable Object beanServer(List<Class<?>> loaded) {
    return staticValue(loaded, Member.BEAN_SERVER);
  }

  /** Whether the flight recorder has been made, and its class is among these. */
  public static boolean hasFlightRecorder(List<Class<?>> loaded) {
    return staticValue(loaded, Member.FLIGHT_RECORDER) != null;
  }

  private static @Nullable Object staticValue(List<Class<?>> loaded, Member field) {
    for (Class<?> type : loaded) {
      if (type.getName().equals(field.row().owner())) {
        return field.staticValue();
      }
    }
    return null;
  }

  /**
   * A logger of the kind that the JDK's own code uses. {@code System.getLogger} would start {@code
   * java.util.logging} at once, and so fix a manager that the application may yet choose. This one
   * prints as that would by default, until the application has started it.
   */
  public static System.Logger lazyLogger(String name) {
    return LazyLoggers.getLazyLogger(name, BASE);
  }
}
