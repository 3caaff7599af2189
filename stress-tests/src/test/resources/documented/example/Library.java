package example;

import io.lazyloop.AdmissionPolicy;
import io.lazyloop.DroppableTask;
import io.lazyloop.Lane;
import io.lazyloop.LaneGroup;
import io.lazyloop.LaneRejectedException;
import io.lazyloop.OffloadPool;
import io.lazyloop.Priority;
import io.lazyloop.Result;
import io.lazyloop.Slot;
import io.lazyloop.Tuner;
import io.lazyloop.events.Application;
import io.lazyloop.events.Context;
import io.lazyloop.events.EventSystem;
import io.lazyloop.events.Session;
import io.lazyloop.metrics.LazyloopMXBean;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Follows the docs of release 0.1.0. It must go on working as it is, so do not update it. */
public final class Library {
  record Add(String item) {}

  record Checkout() {}

  record Request(CompletableFuture<String> answer) implements DroppableTask {
    public void run() {
      answer.complete("200 OK");
    }

    public void dropped(LaneRejectedException why) {
      answer.complete("503 " + why.reason());
    }
  }

  static final Context.Key<List<String>> CART = new Context.Key<>("cart");

  public static void main(String[] args) throws Exception {
    lanes();
    events();
    pools();
    System.out.println(LazyloopMXBean.NAME);
  }

  static void lanes() throws Exception {
    LaneGroup tenants =
        new LaneGroup(
            64,
            lanes ->
                Collections.min(
                    lanes, Comparator.comparingInt(AdmissionPolicy.Candidate::running)));
    try (Lane lane = Lane.builder("orders").group(tenants).limit(4).quotas(10, 20, 70).build()) {
      String thread = lane.band(Priority.LOW).submit(() -> Thread.currentThread().toString()).get();
      System.out.println(thread.contains("@lazyloop-carrier-") ? "on the loops" : "on stock");
    }
    try (Lane lane = Lane.builder("late").limit(1).deadline(Duration.ofMillis(10)).build();
        Slot slot = lane.enter()) {
      Request request = new Request(new CompletableFuture<>());
      lane.execute(request);
      System.out.println(request.answer().get());
    }
  }

  static void events() throws Exception {
    try (EventSystem system = new EventSystem()) {
      Application shop =
          system
              .application("shop")
              .on(Add.class, (add, s) -> s.computeIfAbsent(CART, ArrayList::new).add(add.item()))
              .on(Checkout.class, (_, session) -> System.out.println(session.get(CART)))
              .build();
      Session customer = shop.newSession();
      customer.raise(new Add("tea"));
      customer.raise(new Add("milk"));
      customer.post(new Checkout()).get();
    }
  }

  static void pools() throws Exception {
    try (OffloadPool disk = OffloadPool.io("disk").dispatcher((workers, load) -> 0).build();
        Tuner tuner = Tuner.between(1, 100).start(disk)) {
      System.out.println(Result.<String>produce(disk, 64, sink -> sink.emit("a line")).list());
      // This map has platform threads only.
      Thread.getAllStackTraces().keySet().stream()
          .map(Thread::getName)
          .filter(name -> name.contains("-disk"))
          .sorted()
          .forEach(System.out::println);
    }
  }
}
