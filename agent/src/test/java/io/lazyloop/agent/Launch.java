package io.lazyloop.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.testkit.ChildJvm;
import io.lazyloop.testkit.ChildProcess;
import io.lazyloop.testkit.Outcome;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A start of a {@link ChildJvm} with the packaged agent, and what it may print. */
final class Launch {
  static final Path JAR = Path.of("target", "lazyloop.jar").toAbsolutePath();

  /** How it ended, and what it printed. */
  record Ended(int status, String out, String err) {
    /** The output of a JVM that succeeded, and to which nothing was added. */
    String quietly() {
      assertThat(err).isEmpty();
      assertThat(status).isZero();
      return out.strip();
    }

    /** The one line of a JVM that did not start. */
    String refusal() {
      assertThat(status).as(err).isEqualTo(1);
      assertThat(out).isEmpty();
      return line();
    }

    String line() {
      assertThat(err).hasLineCount(1).startsWith("lazyloop: ");
      return err;
    }
  }

  private final List<String> wrapper = new ArrayList<>();
  private final ChildJvm jvm = ChildJvm.shortLived().classPath("target/test-classes");
  private final Map<String, String> variables = new HashMap<>();

  static Launch withAgent(String options) {
    return new Launch().agent(JAR, options);
  }

  Launch agent(Path jar, String options) {
    jvm.agent(jar, options);
    return this;
  }

  Launch flags(String... more) {
    jvm.flags(more);
    return this;
  }

  Launch variable(String name, String value) {
    variables.put(name, value);
    return this;
  }

  Launch on(Path jdk) {
    jvm.home(jdk);
    return this;
  }

  Launch under(String... command) {
    wrapper.addAll(List.of(command));
    return this;
  }

  Launch classPath(Path jar) {
    jvm.classPath(jar.toString());
    return this;
  }

  /** Gives the application its own copies of the library, JCTools and Agrona. */
  Launch withLibraries() {
    jvm.classPath(System.getProperty("java.class.path"));
    return this;
  }

  /** Runs a method of {@link Probes}. */
  Ended probe(String name) throws Exception {
    return run(Probes.class.getName(), name);
  }

  Ended run(String main, String... arguments) throws Exception {
    ChildProcess.Builder child =
        jvm.main(main, arguments)
            .under(wrapper.toArray(String[]::new))
            .errors(ChildProcess.Errors.SEPARATE)
            .withoutVariables("LAZYLOOP_.*|.*JAVA_(TOOL_)?OPTIONS");
    variables.forEach(child::variable);
    Outcome outcome = child.run();
    return new Ended(outcome.status(), outcome.output(), outcome.errors());
  }
}
