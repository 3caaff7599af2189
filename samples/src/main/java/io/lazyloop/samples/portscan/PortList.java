package io.lazyloop.samples.portscan;

import java.util.BitSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a list of ports such as {@code 22,80,8000-8010}. */
final class PortList {
  private static final Pattern ITEM = Pattern.compile("\\s*(\\d{1,5})\\s*(?:-\\s*(\\d{1,5})\\s*)?");

  private PortList() {}

  /** Returns the ports in order, each once. */
  static int[] parse(String list) {
    var ports = new BitSet();
    for (String text : list.split(",", -1)) {
      Matcher item = ITEM.matcher(text);
      int low = item.matches() ? Integer.parseInt(item.group(1)) : 0;
      int high = low > 0 && item.group(2) != null ? Integer.parseInt(item.group(2)) : low;
      if (low < 1 || high < low || high > 65535) {
        throw new IllegalArgumentException(
            "--ports: \"%s\" is not a port from 1 to 65535, or a rising range of them"
                .formatted(text));
      }
      ports.set(low, high + 1);
    }
    return ports.stream().toArray();
  }
}
