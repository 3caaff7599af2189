import java.io.IOException;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * Pads each method marked {@code NotInlined} with dead code. It takes the folder of the classes, and
 * a folder of other classes that they use.
 */
final class PadNotInlined implements CodeTransform {
  /** HotSpot inlines no method that is longer than this, its {@code FreqInlineSize}. */
  private static final int MAX_INLINED_BYTES = 325;

  private static final String MARK = "Lio/lazyloop/internal/jdk/NotInlined;";

  public static void main(String[] arguments) throws IOException {
    Path folder = Path.of(arguments[0]);
    try (URLClassLoader classes = new URLClassLoader(new URL[] {folder.toUri().toURL(), Path.of(arguments[1]).toUri().toURL()});
        Stream<Path> files = Files.walk(folder)) {
      ClassFile format =
          ClassFile.of(
              ClassFile.ClassHierarchyResolverOption.of(
                  ClassHierarchyResolver.ofResourceParsing(classes)));
      ClassTransform pad =
          ClassTransform.transformingMethodBodies(PadNotInlined::needsPadding, new PadNotInlined());
      for (Path file : files.filter(path -> path.toString().endsWith(".class")).toList()) {
        ClassModel type = format.parse(file);
        if (type.methods().stream().anyMatch(PadNotInlined::needsPadding)) {
          Files.write(file, format.transformClass(type, pad));
        }
      }
    }
  }

  private static boolean needsPadding(MethodModel method) {
    return method.findAttribute(Attributes.runtimeInvisibleAnnotations()).stream()
            .flatMap(found -> found.annotations().stream())
            .anyMatch(annotation -> annotation.className().equalsString(MARK))
        && method.findAttribute(Attributes.code()).orElseThrow().codeLength() <= MAX_INLINED_BYTES;
  }

  @Override
  public void atStart(CodeBuilder code) {
    Label body = code.newLabel();
    code.goto_(body);
    for (int i = 0; i < MAX_INLINED_BYTES; i++) {
      code.nop();
    }
    code.labelBinding(body);
  }

  @Override
  public void accept(CodeBuilder code, CodeElement element) {
    code.with(element);
  }
}
