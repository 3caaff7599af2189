package example;

import io.lazyloop.Lane;

/** An application that uses plain virtual threads and the library. */
public final class App {
  public static void main(String[] args) throws InterruptedException {
    Thread.startVirtualThread(() -> System.out.println("a thread ran on " + carrier())).join();
    try (Lane lane = Lane.builder("orders").limit(2).build()) {
      System.out.println("a lane ran on " + lane.submit(App::carrier).join());
    }
  }

  private static String carrier() {
    String thread = Thread.currentThread().toString();
    return thread.substring(thread.lastIndexOf('@') + 1);
  }
}
