package io.lazyloop.faults;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Starts a command under a filter that refuses some system calls, as a container's does, or kills
 * for them, as systemd's does.
 */
final class Seccomp {
  private static final int PR_SET_NO_NEW_PRIVS = 38;
  private static final int PR_SET_SECCOMP = 22;
  private static final int SECCOMP_MODE_FILTER = 2;
  private static final int LOAD_WORD = 0x20;
  private static final int JUMP_IF_EQUAL = 0x15;
  private static final int RETURN = 0x06;
  private static final long ALLOW = 0x7fff0000;
  private static final long KILL_PROCESS = 0x80000000L;
  private static final long FAIL_WITH_ERRNO = 0x00050000;

  private Seccomp() {}

  /**
   * Arguments: an errno or "kill", the numbers of the calls with commas between, and the command.
   */
  public static void main(String[] arguments) {
    long action =
        arguments[0].equals("kill") ? KILL_PROCESS : FAIL_WITH_ERRNO | Long.parseLong(arguments[0]);
    LongStream.Builder filter = LongStream.builder().add(instruction(LOAD_WORD, 0, 0));
    for (String call : arguments[1].split(",", -1)) {
      filter.add(instruction(JUMP_IF_EQUAL, 1, Long.parseLong(call)));
      filter.add(instruction(RETURN, 0, action));
    }
    long[] program = filter.add(instruction(RETURN, 0, ALLOW)).build().toArray();
    Arena arena = Arena.global();
    MemorySegment lengthAndProgram =
        arena.allocateFrom(
            JAVA_LONG, program.length, arena.allocateFrom(JAVA_LONG, program).address());
    long[] command =
        Stream.of(arguments)
            .skip(2)
            .mapToLong(word -> arena.allocateFrom(word).address())
            .toArray();
    Linux.limit(Linux.RLIMIT_CORE, 0);
    Linux.require("prctl", PR_SET_NO_NEW_PRIVS, 1);
    Linux.require("prctl", PR_SET_SECCOMP, SECCOMP_MODE_FILTER, lengthAndProgram.address());
    Linux.require(
        "execv",
        command[0],
        arena.allocateFrom(JAVA_LONG, Arrays.copyOf(command, command.length + 1)).address());
  }

  /** A little-endian {@code struct sock_filter}. */
  private static long instruction(int code, int skipIfFalse, long operand) {
    return code | (long) skipIfFalse << 24 | operand << 32;
  }
}
