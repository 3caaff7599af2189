package io.lazyloop.agent.jdk;

import java.lang.module.ModuleDescriptor;
import java.util.Set;
import java.util.function.BiFunction;
import jdk.internal.access.SharedSecrets;

/**
 * Defines the engine's module, from its loader and its packages. Like the module of a proxy class
 * it is in no layer: resolving one would cost start-up time, and there is nothing to resolve.
 */
public final class ModuleDefiner implements BiFunction<ClassLoader, Set<String>, Module> {
  @Override
  public Module apply(ClassLoader loader, Set<String> packages) {
    ModuleDescriptor descriptor = ModuleDescriptor.newModule("lazyloop").packages(packages).build();
    return SharedSecrets.getJavaLangAccess().defineModule(loader, descriptor, null);
  }
}
