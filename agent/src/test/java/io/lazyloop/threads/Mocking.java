package io.lazyloop.threads;

import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import java.util.concurrent.Executors;

/** Mocks {@code Thread}, which changes all of its methods for good, and then uses real ones. */
final class Mocking {
  private Mocking() {}

  public static void main(String[] arguments) throws Exception {
    Thread mocked = mock(Thread.class);
    when(mocked.getName()).thenReturn("mocked");
    Traits.say("mock:", mocked.getName());

    try (var pool = Executors.newFixedThreadPool(2)) {
      var green =
          pool.submit(
              () -> {
                Thread.sleep(1);
                return Kinds.isGreen() && !Thread.currentThread().isVirtual();
              });
      Traits.say("pool is green:", green.get());
    }
  }
}
