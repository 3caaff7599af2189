package io.lazyloop.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.MethodModel;
import java.lang.classfile.TypeKind;
import java.util.function.BiConsumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The simulation can fail: with any one rule taken out of the scheduler, a scenario does. */
class RuleRemovalTest {
  @ParameterizedTest
  @CsvSource({
    "policy.Demand.isOverdue, false, BUSY_SERVER, 8",
    "policy.Demand.sliceLasted, false, SERVER_WITH_RARE_SLOW_REQUESTS, 2",
    "loop.Loop.pollDuringSlice, false, SERVER_WITH_RARE_SLOW_REQUESTS, 8",
    "loop.IdleLoops.tryBecomeStandby, false, SERVER_WITH_RARE_SLOW_REQUESTS, 2",
    "policy.Habits.isBrief, true, FAN_OUT, 2",
    "loop.SliceRecorder.goesOnAfterWaking, false, UNFAIR_LOCK, 2",
    "policy.Demand.wantsStandby, true, LIGHT_SERVER, 2",
    "policy.LoopLoad.fitsInto, false, DESCRIPTORS_GATHER_WHEN_QUIET, 8",
    "policy.Affinity.shouldMove, true, BUSY_SERVER, 8",
    "policy.CoreGauge.hasCoreFor, true, BESIDE_OTHER_PROCESSES, 2",
    "policy.CoreGauge.hasCoreFor, false, BESIDE_OTHER_PROCESSES, 2",
    "policy.Demand.becomeUrgent, false, UNFAIR_LOCK_BESIDE_OTHER_PROCESSES, 2",
    "loop.IdleLoops.hasIdleCore, false, SPINNING_FOR_A_PARTNER, 2",
    "policy.Demand.handsOver, true, SPINNING_FOR_A_PARTNER, 2",
    "loop.Loop.defer, false, LONG_REQUESTS_IN_ORDER_OF_ARRIVAL, 2",
    "relief.ReliefService.anyComputes, false, TIME_SLICES_BESIDE_HOGS, 2",
    "relief.ReliefService.anyComputes, true, TIME_SLICES_BESIDE_HOGS, 2",
    "policy.ReliefRules.yields, false, ALWAYS_READY_SOCKETS, 2",
    "loop.Budget.gaveWay, false, ALWAYS_READY_SOCKETS, 2",
    "policy.ReliefRules.relievesComputing, false, SERVER_BESIDE_HOGS, 2",
    "policy.ReliefRules.relievesComputing, true, UNRELATED_HOGS, 2",
    "policy.Family.runsLong, false, COMPUTING_BATCH, 8",
    "policy.Growth.sliceFinished, false, BATCH_OF_LONG_TASKS, 2",
    "policy.HeapGauge.hasRoom, true, BATCH_IN_A_TIGHT_HEAP, 2",
    "policy.ThreadHistory.isLongRunner, false, HEALTH_CHECK_UNDER_OVERLOAD, 2",
    "policy.ReliefRules.relievesBlocked, false, BLOCKED_CALLS, 2",
    "policy.Growth.isDue, false, SPINNERS_WAIT_FOR_A_QUEUED_THREAD, 2",
    "policy.Growth.isPassDue, false, SPINNERS_WAIT_FOR_A_THREAD_UNDER_WAY, 2",
  })
  @SuppressWarnings("unchecked")
  void aScenarioFailsWithoutItsRule(String method, boolean answer, String scenario, int loops)
      throws Exception {
    Mutator mutator = new Mutator("io.lazyloop.internal." + method, answer);
    var runner =
        (BiConsumer<String, Integer>)
            mutator.loadClass(Runner.class.getName()).getConstructor().newInstance();
    assertThatThrownBy(() -> runner.accept(scenario, loops)).isInstanceOf(AssertionError.class);
    assertThat(mutator.replaced).as("whether the method exists").isTrue();
  }

  /** The way in to the changed classes. */
  public static final class Runner implements BiConsumer<String, Integer> {
    @Override
    public void accept(String scenario, Integer loops) {
      Scenario.named(scenario).check(new World(loops, 1));
    }
  }

  /** Loads the project's classes anew, with one method that does nothing but give one answer. */
  private static final class Mutator extends ClassLoader {
    private final String target;
    private final boolean answer;
    boolean replaced;

    Mutator(String target, boolean answer) {
      super(RuleRemovalTest.class.getClassLoader());
      this.target = target;
      this.answer = answer;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null || !name.startsWith("io.lazyloop.")) {
        return loaded != null ? loaded : super.loadClass(name, resolve);
      }
      try (InputStream file = getResourceAsStream(name.replace('.', '/') + ".class")) {
        byte[] bytes = file.readAllBytes();
        bytes = target.startsWith(name + ".") ? mutate(name, bytes) : bytes;
        return defineClass(name, bytes, 0, bytes.length);
      } catch (IOException unreadable) {
        throw new ClassNotFoundException(name, unreadable);
      }
    }

    private byte[] mutate(String name, byte[] bytes) {
      ClassFile files = ClassFile.of();
      return files.transformClass(
          files.parse(bytes),
          (type, element) -> {
            if (element instanceof MethodModel method
                && target.equals(name + "." + method.methodName().stringValue())) {
              replaced = true;
              TypeKind result = TypeKind.from(method.methodTypeSymbol().returnType());
              type.withMethodBody(
                  method.methodName(),
                  method.methodType(),
                  method.flags().flagsMask(),
                  code ->
                      (result == TypeKind.VOID ? code : code.loadConstant(answer ? 1 : 0))
                          .return_(result));
            } else {
              type.with(element);
            }
          });
    }
  }
}
