package io.lazyloop.testkit;

import java.io.IOException;

/**
 * How a child process ended.
 *
 * @param status its exit status
 * @param output what it printed that had not been read before
 * @param errors its standard error, if that was kept {@link ChildProcess.Errors#SEPARATE}
 */
public record Outcome(int status, String output, String errors) {
  /** Returns the output of a process that must have succeeded. */
  public String succeeded() throws IOException {
    if (status != 0) {
      throw new IOException("the child exited with status " + status + ":\n" + output + errors);
    }
    return output;
  }
}
