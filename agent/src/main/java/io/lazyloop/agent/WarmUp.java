package io.lazyloop.agent;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeTransform;

/**
 * Writing the hooks is the longest part of start-up, and much of it is loading the JDK's class-file
 * library. This does that on another core, while the engine is still being loaded.
 */
final class WarmUp extends Thread {
  WarmUp() {
    super("lazyloop-warm-up");
    setDaemon(true);
  }

  @Override
  public void run() {
    try (InputStream in =
        Object.class.getModule().getResourceAsStream("java/io/PushbackInputStream.class")) {
      ClassFile files = ClassFile.of(ClassFile.DebugElementsOption.DROP_DEBUG);
      var _ =
          files.transformClass(
              files.parse(in.readAllBytes()),
              ClassTransform.transformingMethodBodies(CodeTransform.ACCEPT_ALL));
    } catch (IOException | RuntimeException ignored) {
      // Start-up only takes longer.
    }
  }
}
