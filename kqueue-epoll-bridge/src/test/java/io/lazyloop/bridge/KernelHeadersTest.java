package io.lazyloop.bridge;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.net.URL;
import java.net.URLClassLoader;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/**
 * Every constant that a class of the bridge shares is the kernel's. A new one is compared with the
 * macro of its name, unless it is given an expression here.
 */
class KernelHeadersTest {
  private static final String LINUX_HEADERS =
      """
      #include <errno.h>
      #include <fcntl.h>
      #include <poll.h>
      #include <sys/epoll.h>
      #include <sys/mman.h>
      #include <sys/socket.h>
      #include <sys/stat.h>
      #include <sys/syscall.h>
      #include <sys/uio.h>
      #include <unistd.h>
      #include <linux/io_uring.h>
      """;

  @Test
  @EnabledOnOs(OS.LINUX)
  void systemCallsAndErrors() throws Exception {
    Map<String, Long> constants = CHeaders.constantsOf(LinuxAbi.class);
    CHeaders.check(LINUX_HEADERS, constants, systemCallMacros(constants));
  }

  /** Every Linux has the generic table, which is the one of aarch64. */
  @Test
  @EnabledOnOs(OS.LINUX)
  void systemCallsOfAarch64() throws Exception {
    URL[] classes = {LinuxAbi.class.getProtectionDomain().getCodeSource().getLocation()};
    String arch = System.setProperty("os.arch", "aarch64");
    Map<String, Long> constants;
    try (URLClassLoader loader = new URLClassLoader(classes, null)) {
      constants = CHeaders.constantsOf(loader.loadClass(LinuxAbi.class.getName()));
    } finally {
      System.setProperty("os.arch", arch);
    }
    constants.keySet().removeIf(name -> !name.startsWith("SYS_"));
    CHeaders.check("#include <asm-generic/unistd.h>\n", constants, systemCallMacros(constants));
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void flagsOfSystemCalls() throws Exception {
    Map<String, Long> constants = CHeaders.constantsOf(Syscalls.class);
    constants.remove("CURRENT_POSITION");
    CHeaders.check(
        LINUX_HEADERS,
        constants,
        Map.of(
            "STATX_MODE_OFFSET",
            "offsetof(struct statx, stx_mode)",
            "STATX_SIZE_OFFSET",
            "offsetof(struct statx, stx_size)"));
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void epoll() throws Exception {
    CHeaders.check(
        LINUX_HEADERS,
        CHeaders.constantsOf(EpollPoller.class),
        Map.of(
            "EVENT_BYTES",
            "sizeof(struct epoll_event)",
            "DATA_OFFSET",
            "offsetof(struct epoll_event, data)"));
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void socketsOfTheHalfCloseProbe() throws Exception {
    CHeaders.check(LINUX_HEADERS, CHeaders.constantsOf(HalfCloseProbe.class), Map.of());
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void niceness() throws Exception {
    CHeaders.check(
        "#include <signal.h>\n#include <sys/resource.h>\n",
        CHeaders.constantsOf(Niceness.class),
        Map.of());
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void ioUring() throws Exception {
    Map<String, Long> constants = CHeaders.constantsOf(IoUring.class);
    Map<String, String> expressions = new HashMap<>();
    for (String name : constants.keySet()) {
      String[] parts = name.toLowerCase(Locale.ROOT).split("_", 2);
      if (parts[0].matches("params|sqe|cqe")) {
        String struct = "struct io_uring_" + parts[0];
        String field =
            parts[1]
                .replaceFirst("^(sq|cq)_(?!entries)", "$1_off.")
                .replace("op_flags", "rw_flags");
        expressions.put(
            name,
            field.equals("bytes")
                ? "sizeof(" + struct + ")"
                : "offsetof(" + struct + ", " + field + ")");
      }
    }
    expressions.put("PROT_READ_WRITE", "PROT_READ | PROT_WRITE");
    CHeaders.check(LINUX_HEADERS, constants, expressions);
  }

  /** On Linux this needs the folder of libkqueue's headers in {@code CPATH}. */
  @Test
  void kqueue() throws Exception {
    assumeTrue(!OS.LINUX.isCurrentOs() || CHeaders.has("sys/event.h"), "libkqueue is not in CPATH");
    KqueueAbi abi =
        OS.MAC.isCurrentOs()
            ? KqueueAbi.MACOS
            : OS.FREEBSD.isCurrentOs() ? KqueueAbi.FREEBSD : KqueueAbi.LIBKQUEUE;
    Map<String, Long> constants = CHeaders.constantsOf(KqueueAbi.class);
    Map<String, String> expressions = new HashMap<>();
    for (String field : List.of("ident", "filter", "flags", "fflags", "udata")) {
      expressions.put(
          field.toUpperCase(Locale.ROOT) + "_OFFSET", "offsetof(struct kevent, " + field + ")");
    }
    constants.put("EVFILT_USER", (long) abi.userFilter);
    constants.put("sizeof(struct kevent)", (long) abi.eventBytes);
    constants.put("sizeof(struct timespec)", 16L);
    constants.put("offsetof(struct timespec, tv_nsec)", 8L);
    CHeaders.check(
        "#include <errno.h>\n#include <time.h>\n#include <sys/types.h>\n#include <sys/event.h>\n",
        constants,
        expressions);
  }

  private static Map<String, String> systemCallMacros(Map<String, Long> constants) {
    return constants.keySet().stream()
        .filter(name -> name.startsWith("SYS_"))
        .collect(
            Collectors.toMap(
                name -> name, name -> "__NR_" + name.substring(4).toLowerCase(Locale.ROOT)));
  }
}
