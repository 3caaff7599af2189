package io.lazyloop.internal.io.poll;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The process's descriptors by number. A closed one stays until its number is used again. */
public final class Descriptors {
  private static final int PAGE_BITS = 12;
  private static final VarHandle SLOT = MethodHandles.arrayElementVarHandle(Descriptor[].class);
  private static final VarHandle PAGES = pagesHandle();

  /**
   * Replaced by whoever adds a page. The pages themselves stay, so that no write to one is lost.
   */
  private volatile @Nullable Descriptor[] @Nullable [] pages = new Descriptor[0][];

  /** The open descriptor with this number, if a green thread has used it. */
  @Nullable Descriptor find(int fd) {
    @Nullable Descriptor[] page = pageOf(fd, pages);
    Descriptor found = page == null ? null : (Descriptor) SLOT.getVolatile(page, slotOf(fd));
    return found == null || found.closed ? null : found;
  }

  /** The caller must be inside an operation on the number, which keeps the JDK from closing it. */
  public Descriptor open(int fd) {
    Descriptor found = find(fd);
    return found != null ? found : create(fd);
  }

  private Descriptor create(int fd) {
    @Nullable Descriptor[] page = pageFor(fd);
    while (true) {
      Descriptor old = (Descriptor) SLOT.getVolatile(page, slotOf(fd));
      if (old != null && !old.closed) {
        return old;
      }
      Descriptor fresh = new Descriptor(fd, old == null ? 0 : old.generation + 1);
      if (SLOT.compareAndSet(page, slotOf(fd), old, fresh)) {
        return fresh;
      }
    }
  }

  /** The number is about to be closed or replaced. */
  void forget(int fd) {
    Descriptor found = find(fd);
    if (found != null) {
      found.close();
    }
  }

  /** Every open descriptor that a green thread has used. */
  List<Descriptor> all() {
    List<Descriptor> open = new ArrayList<>();
    for (int fd = 0; fd >>> PAGE_BITS < pages.length; fd++) {
      Descriptor descriptor = find(fd);
      if (descriptor != null) {
        open.add(descriptor);
      }
    }
    return open;
  }

  private @Nullable Descriptor[] pageFor(int fd) {
    while (true) {
      var old = pages;
      @Nullable Descriptor[] page = pageOf(fd, old);
      if (page != null) {
        return page;
      }
      var grown = Arrays.copyOf(old, Math.max(old.length, (fd >>> PAGE_BITS) + 1));
      grown[fd >>> PAGE_BITS] = new Descriptor[1 << PAGE_BITS];
      PAGES.compareAndSet(this, old, grown);
    }
  }

  private static @Nullable Descriptor @Nullable [] pageOf(
      int fd, @Nullable Descriptor[] @Nullable [] pages) {
    return fd >>> PAGE_BITS < pages.length ? pages[fd >>> PAGE_BITS] : null;
  }

  private static int slotOf(int fd) {
    return fd & ((1 << PAGE_BITS) - 1);
  }

  private static VarHandle pagesHandle() {
    try {
      return MethodHandles.lookup().findVarHandle(Descriptors.class, "pages", Descriptor[][].class);
    } catch (ReflectiveOperationException impossible) {
      throw new LinkageError("no such field", impossible);
    }
  }
}
