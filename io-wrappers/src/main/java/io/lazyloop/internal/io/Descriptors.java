package io.lazyloop.internal.io;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** The process's descriptors by number. A closed one stays until its number is used again. */
final class Descriptors {
  private static final int PAGE_BITS = 12;
  private static final int GROUP_BITS = 10;

  /**
   * Three levels, so that any number fits and a small process pays for one page. Slots never empty.
   */
  private final AtomicReferenceArray<
          @Nullable AtomicReferenceArray<@Nullable AtomicReferenceArray<@Nullable Descriptor>>>
      groups = new AtomicReferenceArray<>(1 << (31 - PAGE_BITS - GROUP_BITS));

  /** The open descriptor with this number, if a green thread has used it. */
  @Nullable Descriptor find(int fd) {
    var group = fd < 0 ? null : groups.get(fd >> (PAGE_BITS + GROUP_BITS));
    var page = group == null ? null : group.get(pageOf(fd));
    Descriptor found = page == null ? null : page.get(slotOf(fd));
    return found == null || found.closed ? null : found;
  }

  /** The caller must be inside an operation on the number, which keeps the JDK from closing it. */
  Descriptor open(int fd) {
    Descriptor found = find(fd);
    return found != null ? found : create(fd);
  }

  private Descriptor create(int fd) {
    var group = child(groups, fd >> (PAGE_BITS + GROUP_BITS), GROUP_BITS);
    var page = child(group, pageOf(fd), PAGE_BITS);
    while (true) {
      Descriptor old = page.get(slotOf(fd));
      if (old != null && !old.closed) {
        return old;
      }
      Descriptor fresh = new Descriptor(fd, old == null ? 0 : old.generation + 1);
      if (page.compareAndSet(slotOf(fd), old, fresh)) {
        return fresh;
      }
    }
  }

  /** The number is about to be closed or replaced. */
  void forget(int fd) {
    Descriptor found = find(fd);
    if (found != null) {
      found.close(false);
    }
  }

  /** Every open descriptor that a green thread has used. */
  List<Descriptor> all() {
    List<Descriptor> open = new ArrayList<>();
    for (int index = 0; index < groups.length(); index++) {
      var group = groups.get(index);
      for (int inGroup = 0; group != null && inGroup < group.length(); inGroup++) {
        var page = group.get(inGroup);
        for (int slot = 0; page != null && slot < page.length(); slot++) {
          Descriptor descriptor = page.get(slot);
          if (descriptor != null && !descriptor.closed) {
            open.add(descriptor);
          }
        }
      }
    }
    return open;
  }

  private static <T extends @Nullable Object> AtomicReferenceArray<T> child(
      AtomicReferenceArray<@Nullable AtomicReferenceArray<T>> parent, int index, int bits) {
    AtomicReferenceArray<T> child;
    while ((child = parent.get(index)) == null) {
      parent.compareAndSet(index, null, new AtomicReferenceArray<>(1 << bits));
    }
    return child;
  }

  private static int pageOf(int fd) {
    return (fd >> PAGE_BITS) & ((1 << GROUP_BITS) - 1);
  }

  private static int slotOf(int fd) {
    return fd & ((1 << PAGE_BITS) - 1);
  }
}
