package io.lazyloop.samples.portscan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lazyloop.samples.Samples;
import io.lazyloop.testkit.ChildJvm;
import io.lazyloop.testkit.ChildProcess;
import io.lazyloop.testkit.ChildProcess.Errors;
import io.lazyloop.testkit.Outcome;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Scans only loopback ports that it holds itself, with names from its own hosts file. */
class PortScanTest {
  @TempDir Path directory;
  private ServerSocket open;
  private Socket reserved;
  private ChildProcess scanner;

  @BeforeEach
  void takePorts() throws IOException {
    open = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    // Bound on every address and not listening: nobody else can have it, and it refuses.
    reserved = new Socket();
    reserved.bind(new InetSocketAddress(0));
  }

  @AfterEach
  void release() throws IOException {
    scanner.close();
    open.close();
    reserved.close();
  }

  @Test
  void logsEachOpenPortOnceWithItsName() throws Exception {
    scan("\uFEFF# mine\r\n127.0.0.1\r\n127.0.0.1/32\r\n", open.getLocalPort() + "," + closedPort());
    assertThat(errorsOnExit(0)).contains("100% 2/2 probed, 1 open");
    assertThat(log()).hasContent("127.0.0.1 box.test " + open.getLocalPort());
  }

  @Test
  void aBadLineStopsItBeforeAnyProbe() throws Exception {
    scan("127.0.0.1\n127.0.0.1/40\n", "" + open.getLocalPort());
    assertThat(errorsOnExit(2)).contains("line 2: \"127.0.0.1/40\"");
    assertThat(log()).doesNotExist();
    open.setSoTimeout(1);
    assertThatThrownBy(open::accept).isInstanceOf(SocketTimeoutException.class);
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "All of 127/8 is loopback only on Linux")
  void drainsFarMoreWorkThanItsQueueHolds() throws Exception {
    var ranges = new StringBuilder("127.1.0.0/20\n");
    for (int i = 0; i < 256; i++) {
      ranges.append("127.2.").append(i).append(".0/28\n");
    }
    scan(ranges.toString(), closedPort());
    assertThat(errorsOnExit(0)).contains("100% 8192/8192 probed, 0 open");
    assertThat(log()).isEmptyFile();
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "All of 127/8 is loopback only on Linux")
  void aTerminationSignalEndsALongScanInOrder() throws Exception {
    scan("127.64.0.0/10\n", closedPort());
    while (!scanner.errors().contains("/4194304 probed")) {
      Thread.sleep(10);
    }
    scanner.handle().destroy();
    assertThat(scanner.finish().errors())
        .contains("/4194304 probed")
        .doesNotContain("100%", "Exception");
  }

  private void scan(String cidrs, String ports) throws IOException {
    Path hosts = Files.writeString(directory.resolve("hosts"), "127.0.0.1 box.test\n");
    Path file = Files.writeString(directory.resolve("cidrs"), cidrs);
    List<String> options =
        List.of("-XX:TieredStopAtLevel=1", "-Xmx32m", "-Djdk.net.hosts.file=" + hosts);
    String[] arguments = {
      "portscan", "--cidrs=" + file, "--ports=" + ports, "--log=" + log(), "--timeout-millis=30000"
    };
    scanner = ChildJvm.answering(options, Samples.class, arguments).errors(Errors.SEPARATE).start();
  }

  private String closedPort() {
    return "" + reserved.getLocalPort();
  }

  private Path log() {
    return directory.resolve("log");
  }

  private String errorsOnExit(int status) throws IOException {
    Outcome outcome = scanner.finish();
    assertThat(outcome.status()).as(outcome.errors()).isEqualTo(status);
    return outcome.errors();
  }
}
