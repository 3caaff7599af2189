package io.lazyloop.agent.conversion;

import static io.lazyloop.agent.conversion.CurrentThread.DESCRIPTOR;
import static io.lazyloop.agent.conversion.CurrentThread.OWNER;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.constantpool.MethodRefEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ConstantPoolTest {
  private static final String NAME = "currentThread";

  @Test
  void agreesWithTheClassFileApiOnTheJdksOwnClasses() throws IOException {
    int redirected = 0;
    int inherited = 0;
    try (Stream<Path> files = Files.walk(Path.of(URI.create("jrt:/java.base/java")))) {
      for (Path file : files.filter(path -> path.toString().endsWith(".class")).toList()) {
        byte[] bytes = Files.readAllBytes(file);
        ClassModel before = ClassFile.of().parse(bytes);
        ConstantPool pool = new ConstantPool(bytes);
        List<Integer> calls = pool.references(NAME, DESCRIPTOR);
        assertThat(calls).as("%s", file).hasSameSizeAs(owners(before));
        boolean isDirect = owners(before).stream().allMatch(OWNER::equals);
        assertThat(pool.allName(calls, OWNER)).as("%s", file).isEqualTo(isDirect);
        inherited += isDirect ? 0 : 1;
        if (!calls.isEmpty()) {
          ClassModel after = ClassFile.of().parse(pool.redirect(calls, "other/Owner"));
          assertThat(owners(after)).hasSameSizeAs(calls).containsOnly("other/Owner");
          assertThat(after.methods()).hasSameSizeAs(before.methods());
          redirected++;
        }
      }
    }
    assertThat(redirected).isGreaterThan(inherited);
    assertThat(inherited).isPositive();
  }

  private static List<String> owners(ClassModel type) {
    List<String> owners = new ArrayList<>();
    for (PoolEntry entry : type.constantPool()) {
      if (entry instanceof MethodRefEntry method
          && method.name().equalsString(NAME)
          && method.type().equalsString(DESCRIPTOR)) {
        owners.add(method.owner().asInternalName());
      }
    }
    return owners;
  }
}
