package io.lazyloop.samples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Compiles the {@code java} blocks of a page under {@code docs/}. Each block is the body of a class
 * of its own: fields, methods and nested types. It sees {@code java.base}, {@code io.lazyloop} and
 * the package that the page is about. Errors carry the page's line numbers.
 */
class DocExamplesTest {
  private static final Pattern BLOCK = Pattern.compile("(?ms)^```java$(.*?)^```$");

  @ParameterizedTest
  @CsvSource({
    "backpressure.md, io.lazyloop",
    "events.md, io.lazyloop.events",
    "server.md, io.lazyloop.net",
    "tuning.md, io.lazyloop"
  })
  void theExamplesCompile(String page, String topic, @TempDir Path scratch) throws IOException {
    String text = Files.readString(Path.of("..", "docs", page));
    String imports = "import module java.base; import io.lazyloop.*; import " + topic + ".*;";
    List<Path> sources = new ArrayList<>();
    for (Matcher block = BLOCK.matcher(text); block.find(); ) {
      String name = "Example" + sources.size();
      String linesBefore = text.substring(0, block.start()).replaceAll("[^\n]", "");
      String source = imports + " class " + name + " {" + linesBefore + block.group(1) + "}";
      sources.add(Files.writeString(scratch.resolve(name + ".java"), source));
    }
    assertThat(sources).as("java blocks in %s", page).isNotEmpty();

    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    StringWriter errors = new StringWriter();
    List<String> options = List.of("-proc:none", "-d", scratch.toString());
    try (StandardJavaFileManager files = javac.getStandardFileManager(null, null, null)) {
      var units = files.getJavaFileObjectsFromPaths(sources);
      boolean compiled = javac.getTask(errors, files, null, options, null, units).call();
      assertThat(compiled).as("examples in %s compile:%n%s", page, errors).isTrue();
    }
  }
}
