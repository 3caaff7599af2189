package io.lazyloop.agent.jdk.hooks;

import static io.lazyloop.agent.jdk.hooks.Hook.A0;
import static io.lazyloop.agent.jdk.hooks.Hook.A1;
import static io.lazyloop.agent.jdk.hooks.Hook.A2;
import static io.lazyloop.agent.jdk.hooks.Hook.FD;
import static io.lazyloop.agent.jdk.hooks.Hook.OWN_FD;
import static io.lazyloop.agent.jdk.hooks.Hook.in;
import static io.lazyloop.agent.jdk.hooks.Hook.self;

import io.lazyloop.agent.connections.ConnectionLimit;
import io.lazyloop.agent.jdk.hooks.Hook.Input;
import java.util.ArrayList;
import java.util.List;

/** The part of the {@link HookTable} that the {@code max-connections} option needs. */
final class ConnectionLimitHooks {
  private final List<Hook> hooks = new ArrayList<>();

  private ConnectionLimitHooks() {}

  static List<Hook> all() {
    ConnectionLimitHooks table = new ConnectionLimitHooks();
    table.socketAccepts();
    table.channelAccepts();
    table.closes();
    return table.hooks;
  }

  private void socketAccepts() {
    String type = "sun.nio.ch.NioSocketImpl";
    String arguments = "(" + FD + FD + "[Ljava/net/InetSocketAddress;";
    Hook.Site untimed = in(type, "accept(Ljava/net/SocketImpl;)V");
    Hook.Site timed = in(type, "timedAccept" + arguments + "J)I");
    for (Hook.Site site : List.of(untimed, timed)) {
      limit(site.beforeCallTo("accept" + arguments + ")I"), "acceptOnSocket", A0, A1);
    }
    limit(untimed.beforeCallTo("park(" + FD + "I)V"), "await", A0);
    limit(timed.beforeCallTo("park(" + FD + "IJ)V"), "awaitFor", A0, A2);
    limit(in(type, "endAccept(Z)V"), "acceptEndsOnSocket", self(), A0);
  }

  private void channelAccepts() {
    String type = "sun.nio.ch.ServerSocketChannelImpl";
    String result = "Ljava/nio/channels/SocketChannel;";
    limit(
        in(type, "implAccept(" + FD + FD + "[Ljava/net/SocketAddress;)I"),
        "acceptOnChannel",
        A0,
        A1,
        self());
    limit(in(type, "accept()" + result).beforeCallTo("park(I)V"), "await", OWN_FD);
    limit(in(type, "blockingAccept(J)" + result).beforeCallTo("park(IJ)V"), "awaitFor", OWN_FD, A1);
    limit(in(type, "end(ZZ)V"), "acceptEnds", OWN_FD, A1);
  }

  private void closes() {
    String dispatcher =
        System.getProperty("os.name").startsWith("Windows")
            ? "sun.nio.ch.SocketDispatcher"
            : "sun.nio.ch.UnixDispatcher";
    limit(in(dispatcher, "close(" + FD + ")V"), "closes", A0);
    String base = "sun.nio.ch.NativeDispatcher";
    limit(in(base, "preClose(" + FD + "JJ)V").through(26), "closes", A0);
    limit(
        in(base, "preClose(" + FD + "Ljava/lang/Thread;Ljava/lang/Thread;)V").from(27),
        "closes",
        A0);
  }

  private void limit(Hook.Site site, String handler, Input... inputs) {
    hooks.add(site.calls(ConnectionLimit.class, handler, inputs));
  }
}
