package io.lazyloop.diagnostics;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.LongValue;
import com.sun.jdi.ObjectReference;
import com.sun.jdi.ReferenceType;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.event.StepEvent;
import com.sun.jdi.request.EventRequest;
import com.sun.jdi.request.StepRequest;
import io.lazyloop.testkit.ChildProcess;
import org.junit.jupiter.api.Test;

class DebuggerIT {
  private static final String JDWP =
      "-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:0";

  @Test
  void aBreakpointStopsOneGreenThreadAndItsLoopGoesOn() throws Exception {
    try (ChildProcess jvm = Commands.scenario("debugged", Commands.agent("loops=1"), JDWP)) {
      VirtualMachine debuggee = attach(jvm.await("Listening").replaceAll(".*\\D", ""));
      var requests = debuggee.eventRequestManager();
      var prepared = requests.createClassPrepareRequest();
      prepared.addClassFilter(Scenarios.class.getName());
      prepared.enable();
      ReferenceType type = next(debuggee, ClassPrepareEvent.class).referenceType();
      var breakpoint =
          requests.createBreakpointRequest(type.methodsByName("breakHere").getFirst().location());
      breakpoint.setSuspendPolicy(EventRequest.SUSPEND_EVENT_THREAD);
      breakpoint.enable();
      debuggee.resume();

      BreakpointEvent hit = next(debuggee, BreakpointEvent.class);
      assertThat(hit.thread().isVirtual()).isTrue();
      assertThat(hit.thread().frame(0).getArgumentValues().getFirst()).hasToString("42");
      for (long start = beats(type); beats(type) < start + 5; ) {
        Thread.sleep(10); // the only loop must go on with another carrier
      }

      // The line that is stepped over unmounts the thread.
      var step =
          requests.createStepRequest(hit.thread(), StepRequest.STEP_LINE, StepRequest.STEP_OVER);
      step.addCountFilter(1);
      step.enable();
      hit.thread().resume();
      assertThat(next(debuggee, StepEvent.class).location().lineNumber())
          .isEqualTo(hit.location().lineNumber() + 1);
      debuggee.dispose();
      assertThat(jvm.finish().succeeded()).contains("resumed");
    }
  }

  private static long beats(ReferenceType type) {
    ObjectReference beats = (ObjectReference) type.getValue(type.fieldByName("BEATS"));
    return ((LongValue) beats.getValue(beats.referenceType().fieldByName("value"))).value();
  }

  private static VirtualMachine attach(String port) throws Exception {
    AttachingConnector connector =
        Bootstrap.virtualMachineManager().attachingConnectors().stream()
            .filter(each -> each.name().equals("com.sun.jdi.SocketAttach"))
            .findFirst()
            .orElseThrow();
    var arguments = connector.defaultArguments();
    arguments.get("hostname").setValue("127.0.0.1");
    arguments.get("port").setValue(port);
    return connector.attach(arguments);
  }

  /** Resumes after any other event, and not after this one. */
  private static <E extends Event> E next(VirtualMachine debuggee, Class<E> kind)
      throws InterruptedException {
    while (true) {
      EventSet events = debuggee.eventQueue().remove();
      for (Event event : events) {
        if (kind.isInstance(event)) {
          return kind.cast(event);
        }
      }
      events.resume();
    }
  }
}
