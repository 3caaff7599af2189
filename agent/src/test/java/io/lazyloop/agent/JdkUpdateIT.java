package io.lazyloop.agent;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.FieldModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.instruction.FieldInstruction;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The agent on a JDK that has lost a hooked method, which the test's programs do not call. */
@EnabledOnOs(OS.LINUX)
class JdkUpdateIT {
  @TempDir Path folder;

  /** Returns the flag that gives a JVM the changed class. */
  private String without(String type, String name) throws IOException {
    return JdkPatch.flag(
        folder,
        "java.base",
        type,
        ClassTransform.dropping(
            element ->
                element instanceof MethodModel method && method.methodName().equalsString(name)));
  }

  private String withRenamedField(String type, String old) throws IOException {
    ClassTransform declaration =
        (builder, element) -> {
          if (element instanceof FieldModel field && field.fieldName().equalsString(old)) {
            builder.withField("renamed", field.fieldTypeSymbol(), field.flags().flagsMask());
          } else {
            builder.with(element);
          }
        };
    ClassTransform uses =
        ClassTransform.transformingMethodBodies(
            (code, element) -> {
              if (element instanceof FieldInstruction use && use.name().equalsString(old)) {
                code.fieldAccess(use.opcode(), use.owner().asSymbol(), "renamed", use.typeSymbol());
              } else {
                code.with(element);
              }
            });
    return JdkPatch.flag(folder, "java.base", type, declaration.andThen(uses));
  }

  /** A JVM that calls itself release 99 by the time that lazyloop starts. */
  private Launch onNewerRelease(String options) throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", NewerRelease.class.getName());
    Path jar = folder.resolve("newer.jar");
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();
    return new Launch().agent(jar, "").agent(Launch.JAR, options);
  }

  public static final class NewerRelease {
    private NewerRelease() {}

    public static void premain(String arguments) {
      System.setProperty("java.specification.version", "99");
    }
  }

  private static Launch.Ended check(String flag) throws Exception {
    return new Launch().classPath(Launch.JAR).flags(flag).run("io.lazyloop.agent.Main", "check");
  }

  @Test
  void everythingInTheTablesFitsThisJdk() throws Exception {
    assertThat(check("-Dlazyloop.backend=epoll").quietly().lines())
        .filteredOn(line -> line.endsWith(" fit"))
        .hasSizeGreaterThan(5)
        .allMatch(line -> line.matches(".* ([1-9]\\d*) of \\1 \\w+ fit"));
  }

  @Test
  void checkMissesNoPrivateFieldAndNoInternalMethod() throws Exception {
    withRenamedField("sun.nio.ch.NativeThreadSet", "waitingToEmpty");
    Launch.Ended ended = check(without("jdk.internal.vm.ThreadContainers", "trackAllThreads"));
    assertThat(ended.out())
        .contains("no such member: sun.nio.ch.NativeThreadSet.waitingToEmpty Z")
        .contains("no such member: jdk.internal.vm.ThreadContainers.trackAllThreads()Z")
        .contains("Not served: this JDK has no ");
    assertThat(ended.status()).isEqualTo(1);
  }

  @Test
  void aNewerReleaseStaysStockUnlessTheUserOptsIn() throws Exception {
    Launch.Ended byDefault = onNewerRelease("").probe("handlers");
    assertThat(byDefault.line()).contains("this is 99", "newer-jdk=try", "runs as stock");
    assertThat(byDefault.out().strip()).isEqualTo("stock");
    assertThat(onNewerRelease("newer-jdk=try,strict=true,loops=2").probe("loops").quietly())
        .isEqualTo("lazyloop 2");
  }

  @Test
  void aNewerReleaseIsNotTriedIfALaterCallWouldFailToLink() throws Exception {
    Launch.Ended ended =
        onNewerRelease("newer-jdk=try")
            .flags(without("jdk.internal.vm.ThreadContainers", "trackAllThreads"))
            .probe("handlers");
    assertThat(ended.line()).contains("trackAllThreads", "runs as stock");
    assertThat(ended.out().strip()).isEqualTo("stock");
  }

  @Test
  void withoutAnEssentialHookThereAreNone() throws Exception {
    String patch = without("sun.nio.ch.Poller", "pollSelector");
    Launch.Ended lenient = Launch.withAgent("").flags(patch).probe("handlers");
    assertThat(lenient.line()).contains("pollSelector", "runs as stock");
    assertThat(lenient.out().strip()).isEqualTo("stock");
    assertThat(Launch.withAgent("strict=true").flags(patch).probe("loops").refusal())
        .contains("pollSelector", "strict=true");
  }

  @ParameterizedTest
  @CsvSource({
    "sockets, sun.nio.ch.SocketChannelImpl, timedRead, files",
    "files, java.io.RandomAccessFile, traceRead0, sockets",
    "io-threads, java.lang.ThreadGroup, list, sockets files",
    "names, java.net.InetAddress$HostsFileResolver, lookupByAddress, sockets files",
    "uuids, java.util.UUID, randomUUID, sockets files"
  })
  void aFeatureGoesWholeAndAlone(String feature, String type, String method, String left)
      throws Exception {
    Launch.Ended ended = Launch.withAgent("loops=2").flags(without(type, method)).probe("handlers");
    assertThat(ended.line()).startsWith("lazyloop: " + feature + " off").contains(type, method);
    assertThat(ended.out().strip()).isEqualTo("lazyloop 2 " + left);
  }

  @Test
  void strictRefusesAndNamesEachLostFeature() throws Exception {
    without("java.util.UUID", "randomUUID");
    String patch = without("java.io.RandomAccessFile", "traceRead0");
    assertThat(Launch.withAgent("strict=true").flags(patch).probe("loops").refusal())
        .contains("files off", "uuids off", "strict=true");
  }

  @Test
  void withNoThreadToConvertItNeedsNoFieldOfTheirs() throws Exception {
    String old = "uncaughtExceptionHandler";
    String patch = withRenamedField("java.lang.Thread", old);
    assertThat(
            Launch.withAgent("strict=true,io-threads=platform,loops=2")
                .flags(patch)
                .probe("handlers")
                .quietly())
        .startsWith("lazyloop 2");
    assertThat(Launch.withAgent("strict=true").flags(patch).probe("loops").refusal())
        .contains("this JDK has no java.lang.Thread." + old);
  }

  @Test
  void checkReportsEachHookOnAReleaseThatIsNotServed() throws Exception {
    Launch.Ended ended =
        Launch.withAgent("enabled=false")
            .flags(without("java.util.UUID", "randomUUID"))
            .probe("checkOnLaterRelease");
    assertThat(ended.out())
        .contains("0 of 1 hooks fit", "no place: java.util.UUID.randomUUID()")
        .contains("fits: java.lang.VirtualThread.parkOnCarrierThread")
        .contains("Not served: it needs JDK 25 to 27, and this is 99");
    assertThat(ended.status()).isEqualTo(1);
  }
}
