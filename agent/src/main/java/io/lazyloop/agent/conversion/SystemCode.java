package io.lazyloop.agent.conversion;

/** Tells the system's code from the application's. It takes no lock and loads nothing. */
final class SystemCode {
  private static final Module ENGINE = SystemCode.class.getModule();
  private static final ClassLoader PLATFORM = ClassLoader.getPlatformClassLoader();

  private static final String LIBRARY = "io.lazyloop";

  /** Joined at run time, because shading rewrites a constant that names a subpackage. */
  private static final String LIBRARY_INTERNALS = LIBRARY.concat(".internal.");

  private SystemCode() {}

  /** Whether the module is the JDK's or the engine's. */
  static boolean includes(Module module) {
    ClassLoader loader = module.getClassLoader();
    return module.isNamed()
        && (loader == null
            || PLATFORM.equals(loader)
            || ENGINE.equals(module)
            || module.getName().startsWith("jdk."));
  }

  /**
   * Whether the class is the JDK's, the engine's, or the library's, which picks platform threads on
   * purpose.
   */
  static boolean includes(Class<?> type) {
    return includes(type.getModule())
        || type.getPackageName().equals(LIBRARY)
        || type.getName().startsWith(LIBRARY_INTERNALS);
  }
}
