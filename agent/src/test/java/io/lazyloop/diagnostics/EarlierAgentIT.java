package io.lazyloop.diagnostics;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.testkit.ChildProcess;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import jdk.jfr.FlightRecorder;
import jdk.management.VirtualThreadSchedulerMXBean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EarlierAgentIT {
  /** Starts JMX and JFR before lazyloop can hook them, as a monitoring agent may. */
  public static final class Monitor {
    private Monitor() {}

    public static void premain(String arguments) {
      ManagementFactory.getPlatformMBeanServer();
      ManagementFactory.getPlatformMXBean(VirtualThreadSchedulerMXBean.class);
      FlightRecorder.getFlightRecorder();
    }
  }

  @Test
  void theBeansAndEventsAreThereAllTheSame(@TempDir Path folder) throws Exception {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", Monitor.class.getName());
    Path jar = folder.resolve("monitor.jar");
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();

    try (ChildProcess jvm =
        Commands.scenario(
            "monitored", "-javaagent:" + jar, Commands.agent("backend=jdk,loops=3"))) {
      assertThat(jvm.finish().succeeded())
          .contains("lanes equal true", "parallelism=3", "lazyloop.Stall");
    }
  }
}
