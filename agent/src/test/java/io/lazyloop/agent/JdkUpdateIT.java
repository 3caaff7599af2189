package io.lazyloop.agent;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.FieldModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.instruction.FieldInstruction;
import java.nio.file.Path;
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
    "batching, sun.nio.ch.SocketChannelImpl, timedRead, files",
    "files, java.io.RandomAccessFile, traceRead0, batching",
    "io-threads, java.lang.ThreadGroup, list, batching files",
    "names, java.net.InetAddress$HostsFileResolver, lookupByAddress, batching files",
    "uuids, java.util.UUID, randomUUID, batching files"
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
    ClassTransform declaration =
        (type, element) -> {
          if (element instanceof FieldModel field && field.fieldName().equalsString(old)) {
            type.withField("renamed", field.fieldTypeSymbol(), field.flags().flagsMask());
          } else {
            type.with(element);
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
    String patch =
        JdkPatch.flag(folder, "java.base", "java.lang.Thread", declaration.andThen(uses));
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
        .contains("Not served: it needs JDK 25, and this is 99");
    assertThat(ended.status()).isEqualTo(1);
  }
}
