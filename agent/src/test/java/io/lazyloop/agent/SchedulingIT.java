package io.lazyloop.agent;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** What the simulator cannot show: the scheduler's promises against the real JDK and kernel. */
@EnabledOnOs(OS.LINUX)
class SchedulingIT {
  private static final String MAX_POOL_SIZE = "-Djdk.virtualThreadScheduler.maxPoolSize=";

  private static Launch.Ended run(String options, String program, String... flags)
      throws Exception {
    return Launch.withAgent("strict=true," + options)
        .withLibraries()
        .flags("--enable-native-access=ALL-UNNAMED")
        .flags(flags)
        .run(SchedulingPrograms.class.getName(), program);
  }

  @Test
  void maxPoolSizeBoundsTheCarriersAndIsReportedOnce() throws Exception {
    Launch.Ended ended = run("loops=2", "blockedOpens", MAX_POOL_SIZE + 6);
    assertThat(ended.out().strip()).as(ended.err()).isEqualTo("6");
    assertThat(ended.err()).containsOnlyOnce("maxPoolSize").contains("FileInputStream.open");
  }

  @Test
  void maxPoolSizeBoundsTheLoops() throws Exception {
    assertThat(
            Launch.withAgent("strict=true,loops=4")
                .flags(MAX_POOL_SIZE + 1)
                .probe("loops")
                .quietly())
        .isEqualTo("lazyloop 1");
  }

  @Test
  void aSpareDoesNotRetireUnderItsChild() throws Exception {
    assertThat(run("loops=1,stall-report=off", "childOfASpare").quietly()).isEqualTo("true");
  }

  @Test
  void aBatchOfComputingTasksRunsAFewAtATime() throws Exception {
    assertThat(Integer.parseInt(run("loops=2", "computingBatch").quietly())).isBetween(1, 4);
  }

  @Test
  void convertedThreadsAllComputeAtOnceAsPlatformThreadsDo() throws Exception {
    assertThat(run("loops=2,threads=all", "spinningPlatformThreads").quietly()).isEqualTo("24");
  }

  @Test
  void theJdksQueuesLearnThatOthersWaitAndSoDoNotSpin() throws Exception {
    String opens = "--add-opens=java.base/java.util.concurrent=ALL-UNNAMED";
    assertThat(run("loops=1,stall=10s", "queuedWorkHint", opens).quietly()).isEqualTo("false true");
  }

  @Test
  void onlyComputationsBeyondTheCoresAreLoweredAndNothingInheritsThat() throws Exception {
    assertThat(run("loops=1,stall-report=off", "priorities").quietly())
        .isEqualTo("first 0, third 5, its thread 0, its process 0, missing program IOException");
  }

  /** Interpreted, and with so short a stall time, the self-test's thread counts as computing. */
  @Test
  void theSelfTestTakesNoPlaceInTheMainThreadsBatch() throws Exception {
    assertThat(run("loops=1,stall=100us,stall-report=off", "threeSpinners", "-Xint").quietly())
        .isEqualTo("3");
  }

  @Test
  void convertedThreadsThatBlockTheirCarriersAreNotBoundByMaxPoolSize() throws Exception {
    String options = "loops=2,threads=all,stall-report=off";
    assertThat(run(options, "crowdBehindAnInitialiser", MAX_POOL_SIZE + 4).quietly())
        .isEqualTo("42");
  }

  @Test
  void aWokenThreadGoesBeforeEarlierChildrenAndThoseBeforeABacklog() throws Exception {
    assertThat(run("loops=1,stall=10s", "orderOfClasses").quietly())
        .isEqualTo("[first child, woken, second child, outside]");
  }

  @Test
  void aDescriptorFollowsItsThread() throws Exception {
    assertThat(run("loops=2,stall=10s", "movedDescriptor").quietly()).isEqualTo("[1, 0]");
  }

  @Test
  void aFailureOfALoopIsReportedAndThreadsStillRun() throws Exception {
    Launch.Ended ended = run("loops=1", "brokenPoller");
    assertThat(ended.out().strip()).as(ended.err()).isEqualTo("ran");
    assertThat(ended.err()).containsOnlyOnce("the scheduler failed").contains("epoll_pwait failed");
  }
}
