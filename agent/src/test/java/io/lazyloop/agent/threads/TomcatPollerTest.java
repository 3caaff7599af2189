package io.lazyloop.agent.threads;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which shapes of Tomcat's endpoint are changed. The frameworks' tests run the real one. */
@SuppressWarnings("ThreadPriorityCheck")
class TomcatPollerTest {
  private static final String ENDPOINT = "org/apache/tomcat/util/net/NioEndpoint";

  static class Base {
    Thread kept;

    void createExecutor() {}
  }

  static class Usual extends Base {
    void startInternal() {
      createExecutor();
      Thread poller = new Thread(() -> {});
      poller.setPriority(5);
      poller.setDaemon(true);
      poller.start();
    }
  }

  static class KeepsTheThread extends Base {
    void startInternal() {
      createExecutor();
      kept = new Thread(() -> {});
      kept.setPriority(5);
      kept.setDaemon(true);
      kept.start();
    }
  }

  static class HoldsTheJvm extends Base {
    void startInternal() {
      createExecutor();
      Thread poller = new Thread(() -> {});
      poller.setPriority(5);
      poller.setDaemon(false);
      poller.start();
    }
  }

  static class MakesItsExecutorLater extends Base {
    void startInternal() {
      Thread poller = new Thread(() -> {});
      poller.setPriority(5);
      poller.setDaemon(true);
      poller.start();
      createExecutor();
    }
  }

  @Test
  void changesTheUsualEndpointAndNoOtherClass() throws IOException {
    assertThat(ClassFile.of().parse(transform(Usual.class, ENDPOINT)).constantPool())
        .anyMatch(entry -> entry.toString().equals("ofVirtual"));
    assertThat(transform(Usual.class, "com/acme/NioEndpoint")).isNull();
  }

  @ParameterizedTest
  @ValueSource(
      classes = {Base.class, KeepsTheThread.class, HoldsTheJvm.class, MakesItsExecutorLater.class})
  void leavesAnyOtherShape(Class<?> shape) throws IOException {
    assertThat(transform(shape, ENDPOINT)).isNull();
  }

  private static byte[] transform(Class<?> shape, String name) throws IOException {
    try (var file = shape.getResourceAsStream("/" + shape.getName().replace('.', '/') + ".class")) {
      return new TomcatPoller()
          .transform(shape.getModule(), null, name, null, null, file.readAllBytes());
    }
  }
}
