package io.lazyloop.agent.jdk.hooks;

import static io.lazyloop.agent.jdk.hooks.Hook.A0;
import static io.lazyloop.agent.jdk.hooks.Hook.A1;
import static io.lazyloop.agent.jdk.hooks.Hook.A2;
import static io.lazyloop.agent.jdk.hooks.Hook.A3;
import static io.lazyloop.agent.jdk.hooks.Hook.field;
import static io.lazyloop.agent.jdk.hooks.Hook.in;
import static io.lazyloop.agent.jdk.hooks.Hook.self;

import io.lazyloop.agent.jdk.Selectors;
import io.lazyloop.agent.jdk.hooks.Hook.Input;
import java.util.List;

/** The part of the {@link HookTable} that serves green threads in Linux's selector. */
final class SelectorHooks {
  private static final String SELECTOR = "sun.nio.ch.EPollSelectorImpl";

  private SelectorHooks() {}

  static List<Hook> all() {
    Input epoll = field("epfd", "I");
    Input wakeUpLock = field("interruptLock", "Ljava/lang/Object;");
    return List.of(
        in(SELECTOR, "doSelect(Ljava/util/function/Consumer;J)I")
            .calls(Selectors.class, "begins", self(), epoll, wakeUpLock),
        collect("untimedPoll(Z)I"),
        collect("timedPoll(J)I"),
        in(SELECTOR, "processUpdateQueue()V")
            .beforeCallTo("ctl(IIII)I")
            .calls(Selectors.class, "control", A0, A1, A2, A3),
        in(SELECTOR, "implDereg(Lsun/nio/ch/SelectionKeyImpl;)V")
            .calls(Selectors.class, "deregisters", epoll, A0),
        in(SELECTOR, "wakeup()Ljava/nio/channels/Selector;")
            .beforeCallTo("set()V")
            .calls(Selectors.class, "wakeUp", epoll),
        in(SELECTOR, "clearInterrupt()V")
            .beforeCallTo("reset()V")
            .calls(Selectors.class, "clearWakeUp", epoll));
  }

  private static Hook collect(String method) {
    return in(SELECTOR, method)
        .beforeCallTo("wait(IJII)I")
        .calls(Selectors.class, "collect", A0, A1, A2, field("eventfd", "Lsun/nio/ch/EventFD;"));
  }
}
