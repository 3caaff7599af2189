package io.lazyloop.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.Closeable;
import java.io.IOException;

/** Both ends of a connection. */
record Link(End near, End far) implements Closeable {
  /** More than the kernel's buffers of a link can hold. */
  static final int OVERFILL_BYTES = 600_000;

  /** Makes {@code near} wait once and then get less than it asked for, as a server's reads do. */
  Link afterShortRead() throws Exception {
    Task<Integer> reader = Task.green(() -> near.read(new byte[64], 0, 64)).blocked();
    far.write(new byte[1]);
    assertThat(reader.get()).isEqualTo(1);
    return this;
  }

  @Override
  public void close() throws IOException {
    near.close();
    far.close();
  }
}
