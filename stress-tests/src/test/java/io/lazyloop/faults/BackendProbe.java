package io.lazyloop.faults;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;

/** Blows a short storm, and prints the backend that the kernel shows to be in use. */
final class BackendProbe {
  private BackendProbe() {}

  public static void main(String[] arguments) throws Exception {
    Storm.prepare(Path.of(arguments[0]));
    boolean edgeTriggered = false;
    Map<Integer, String> descriptors = Linux.descriptors();
    for (Map.Entry<Integer, String> each : descriptors.entrySet()) {
      // The JDK's own pollers never set EPOLLET, the mask's top bit.
      edgeTriggered |=
          each.getValue().contains("[eventpoll]")
              && Pattern.compile("events: 8\\w{7} ")
                  .matcher(Files.readString(Path.of("/proc/self/fdinfo/" + each.getKey())))
                  .find();
    }
    System.out.print(
        descriptors.containsValue("anon_inode:[io_uring]")
            ? "io_uring"
            : edgeTriggered ? "epoll" : "jdk");
  }
}
