package io.lazyloop.behaviour;

import static java.nio.file.StandardOpenOption.DSYNC;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lazyloop.testkit.ChildJvm;
import io.lazyloop.testkit.ChildProcess;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Which calls give up their OS thread. Each scenario has a JVM with one loop, and calls no native
 * code but where it says so.
 */
@Behaviour
@AgentOnly
@EnabledIfSystemProperty(named = "behaviour.run", matches = "io_uring|epoll")
class UnmountIT {
  private static final String GRANTED = "--enable-native-access=ALL-UNNAMED";
  private static final int BLOCK = 4096;

  @TempDir private Path folder;

  @Test
  void syncsWritesPipesAndLookUpsKeepTheirOsThread() throws Exception {
    run("callsInPlace", List.of());
  }

  @Test
  void aReadIsNotHandedOffWhileNoOtherThreadWaits() throws Exception {
    run("loneReads", List.of());
  }

  @ParameterizedTest
  @ValueSource(strings = {"downcall", "library"})
  void readsAndSlowLookUpsUnmountOnlyUntilNativeCodeIsUsed(String use) throws Exception {
    FileSchedulingIT.assumeTheCacheAnswers();
    run(use, List.of(GRANTED, NameLookupIT.NONE_IN_PLACE));
  }

  @ParameterizedTest
  @ValueSource(strings = {GRANTED, "--illegal-native-access=warn", "--illegal-native-access=allow"})
  void nativeCodeOfAnEarlierAgentCounts(String permission) throws Exception {
    FileSchedulingIT.assumeTheCacheAnswers();
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", EarlierAgent.class.getName());
    Path jar = folder.resolve("earlier.jar");
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();
    run("readsInPlace", List.of("-javaagent:" + jar, permission));
  }

  private void run(String scenario, List<String> firstFlags) throws IOException {
    List<String> flags = new ArrayList<>(firstFlags);
    flags.addAll(Run.agentFlags());
    flags.addAll(
        List.of(
            "-Dlazyloop.internal.ignoreNativeCode=false",
            "-Dlazyloop.loops=1",
            "-Dlazyloop.stall=10s",
            "-Dbehaviour.disk=target",
            "-Dbehaviour.run=" + Run.NAME,
            "-Djdk.net.hosts.file=" + folder.resolve("hosts")));
    ChildJvm.shortLived().flags(flags).main(Scenarios.class, scenario).run().succeeded();
  }

  public static final class EarlierAgent {
    private EarlierAgent() {}

    public static void premain(String arguments) {
      Libc.call("getpid");
    }
  }

  static final class Scenarios {
    private static final Path HOSTS = Path.of(System.getProperty("jdk.net.hosts.file"));

    public static void main(String[] arguments) throws Exception {
      try (DiskFolder folder = new DiskFolder()) {
        var scenario = Scenarios.class.getDeclaredMethod(arguments[0], DiskFolder.class);
        Task.go(() -> scenario.invoke(null, folder)).get();
      }
    }

    static void callsInPlace(DiskFolder folder) throws Exception {
      Path file = folder.cached(new byte[BLOCK]);
      try (FileChannel synchronous = FileChannel.open(file, WRITE, DSYNC);
          FileChannel direct = SpecialFileIT.openDirect(file);
          RandomAccessFile random = new RandomAccessFile(file.toFile(), "rwd")) {
        assertInPlace("force", () -> synchronous.force(true));
        assertInPlace("sync", () -> random.getFD().sync());
        assertInPlace("a synchronous write", () -> synchronous.write(ByteBuffer.allocate(1)));
        assertInPlace("a synchronous stream's write", () -> random.write(new byte[1]));
        assertInPlace("a direct write", () -> direct.write(SpecialFileIT.aligned(BLOCK), 0));
      }
      Files.writeString(HOSTS, "127.0.0.5 one.test\n");
      assertInPlace("a look-up", () -> InetAddress.getAllByName("one.test"));

      // Each of these ends only if the other thread runs, so they also show relief at once.
      Process cat = new ProcessBuilder("cat").start();
      try (InputStream in = cat.getInputStream();
          OutputStream out = cat.getOutputStream()) {
        Task.Body send =
            () -> {
              out.write(7);
              out.flush();
            };
        assertThat(unmounts(in::read, send)).as("a process's read").isFalse();
        byte[] bulk = new byte[1 << 20];
        assertThat(unmounts(() -> out.write(bulk), () -> in.skipNBytes(bulk.length)))
            .as("a write to a process")
            .isFalse();
      }
      try (var fifo = new RandomAccessFile(fifo(folder.name()).toFile(), "rw")) {
        assertThat(unmounts(fifo::read, () -> fifo.write(7))).as("a FIFO's read").isFalse();
      }
    }

    static void loneReads(DiskFolder folder) throws Exception {
      Path file = coldFile(folder);
      try (InputStream in = Files.newInputStream(file);
          FileChannel direct = SpecialFileIT.openDirect(file)) {
        Thread.sleep(1); // The first read after a pause is probed.
        assertThat(in.read()).isZero();
        assertThat(direct.read(SpecialFileIT.aligned(BLOCK), 0)).isEqualTo(BLOCK);
      }
      assertThat(Thread.getAllStackTraces().keySet())
          .extracting(Thread::getName)
          .noneMatch(name -> name.matches("lazyloop-(file-ring|offload).*"));
    }

    static void downcall(DiskFolder folder) throws Exception {
      unmountsUntil(folder, () -> Libc.call("getpid"));
    }

    static void library(DiskFolder folder) throws Exception {
      unmountsUntil(folder, () -> System.loadLibrary("rmi"));
    }

    private static void unmountsUntil(DiskFolder folder, Task.Body useNativeCode) throws Exception {
      // A fast disk can deliver the bytes during the probe.
      Task.await("a cold read unmounts", () -> coldReadUnmounts(folder));
      assertThat(directReadUnmounts(folder)).isEqualTo(Run.NAME.equals("io_uring"));
      Task.await("a slow look-up unmounts", () -> slowLookUpUnmounts(folder));
      useNativeCode.run();
      readsInPlace(folder);
      assertThat(slowLookUpUnmounts(folder)).as("a slow look-up unmounts").isFalse();
    }

    static void readsInPlace(DiskFolder folder) throws Exception {
      for (int round = 0; round < 5; round++) {
        assertThat(coldReadUnmounts(folder)).as("a cold read unmounts").isFalse();
        assertThat(directReadUnmounts(folder)).as("a direct read unmounts").isFalse();
      }
    }

    private static Path coldFile(DiskFolder folder) throws IOException {
      Path file = folder.name();
      ChildProcess.of("dd", "if=/dev/zero", "of=" + file, "bs=" + BLOCK, "count=64", "oflag=direct")
          .run()
          .succeeded();
      return file;
    }

    private static boolean coldReadUnmounts(DiskFolder folder) throws Exception {
      try (InputStream in = new FileInputStream(coldFile(folder).toFile())) {
        return unmounts(in::read, () -> {});
      }
    }

    private static boolean directReadUnmounts(DiskFolder folder) throws Exception {
      try (FileChannel direct = SpecialFileIT.openDirect(folder.cached(new byte[BLOCK]))) {
        ByteBuffer buffer = SpecialFileIT.aligned(BLOCK);
        return unmounts(() -> direct.read(buffer, 0), () -> {});
      }
    }

    /**
     * The look-up opens a FIFO, and so lasts until a writer comes. Relief gives the loop away while
     * it waits, so this asks whether its carrier is free later on.
     */
    private static boolean slowLookUpUnmounts(DiskFolder folder) throws Exception {
      Files.deleteIfExists(HOSTS);
      fifo(HOSTS);
      Thread caller = Thread.currentThread();
      Task<Boolean> wasUnmounted =
          Task.platform(
              () -> {
                Thread.sleep(300);
                boolean hasCarrier = caller.toString().contains("@");
                Files.newOutputStream(HOSTS).close();
                return !hasCarrier;
              });
      String name = folder.name().getFileName() + ".test";
      assertThatThrownBy(() -> InetAddress.getAllByName(name))
          .isInstanceOf(UnknownHostException.class);
      return wasUnmounted.get();
    }

    private static void assertInPlace(String what, Task.Body call) throws Exception {
      assertThat(unmounts(call, () -> {})).as("%s unmounts", what).isFalse();
    }

    /** Whether another thread, which then does the second step, gets the caller's OS thread. */
    private static boolean unmounts(Task.Body call, Task.Body meanwhile) throws Exception {
      Thread.sleep(1); // The first read after a pause is probed.
      Path own = osThread();
      AtomicBoolean inCall = new AtomicBoolean(true);
      Task<Boolean> other =
          Task.green(
              () -> {
                boolean took = inCall.get() && osThread().equals(own);
                meanwhile.run();
                return took;
              });
      call.run();
      inCall.set(false);
      return other.get();
    }

    private static Path osThread() throws IOException {
      return Files.readSymbolicLink(Path.of("/proc/thread-self"));
    }

    private static Path fifo(Path path) throws IOException {
      ChildProcess.of("mkfifo", path.toString()).run().succeeded();
      return path;
    }
  }
}
