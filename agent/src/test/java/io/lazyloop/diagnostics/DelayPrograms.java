package io.lazyloop.diagnostics;

import io.lazyloop.internal.link.AgentLink;
import io.lazyloop.metrics.DelayHistogram;
import io.lazyloop.metrics.LazyloopMXBean;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import javax.management.JMX;
import javax.management.ObjectName;

/** Makes work ready while another thread keeps the only loop, and prints the delays it reports. */
public final class DelayPrograms {
  static final int HELD_MILLIS = 200;

  private DelayPrograms() {}

  public static void main(String[] args) throws Exception {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (var listener = new ServerSocket(0, 1, loopback);
        var client = new Socket(loopback, listener.getLocalPort());
        var served = listener.accept()) {
      var reading =
          new FutureTask<>(
              () -> {
                served.getInputStream().read();
                long own = delayMillis();
                return own + " " + start(DelayPrograms::delayMillis).get() + " " + delayMillis();
              });
      Thread reader = Thread.startVirtualThread(reading);
      while (reader.getState() != Thread.State.WAITING) {
        Thread.sleep(1);
      }
      var holding = new CountDownLatch(1);
      var ready = new CountDownLatch(1);
      var _ = start(() -> hold(holding, ready));
      holding.await();
      client.getOutputStream().write(1);
      var fromOutside = start(DelayPrograms::delayMillis);
      Thread.sleep(HELD_MILLIS);
      ready.countDown();

      String delays = reading.get() + " " + fromOutside.get();
      DelayHistogram histogram =
          JMX.newMXBeanProxy(
                  ManagementFactory.getPlatformMBeanServer(),
                  new ObjectName(LazyloopMXBean.NAME),
                  LazyloopMXBean.class)
              .getSchedulingDelays();
      System.out.println(delays + " " + histogram.quantileNanos(1) / 1_000_000);
      System.out.println(delayMillis());
    }
  }

  private static boolean hold(CountDownLatch holding, CountDownLatch ready) {
    holding.countDown();
    while (ready.getCount() > 0) {
      Thread.onSpinWait();
    }
    return true;
  }

  private static long delayMillis() {
    return AgentLink.delayNanos() / 1_000_000;
  }

  private static <T> FutureTask<T> start(Callable<T> work) {
    var task = new FutureTask<>(work);
    Thread.startVirtualThread(task);
    return task;
  }
}
