package io.lazyloop.samples.portscan;

import java.io.IOException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A CIDR block: {@code 2^hostBits} addresses of {@code width} bytes, from {@code first} on. */
record AddressRange(int width, BigInteger first, int hostBits) {
  private static final int MAX_HOST_BITS = 24;
  private static final int MAX_FILE_BYTES = 16 << 20;

  /** No short forms and no leading zeros: programs disagree on what 10.1 and 010.0.0.1 mean. */
  private static final String IPV4 = "(?:(?:0|[1-9]\\d{0,2})\\.){3}(?:0|[1-9]\\d{0,2})";

  private static final Pattern CIDR =
      Pattern.compile("(" + IPV4 + "|\\p{XDigit}{0,4}:[\\p{XDigit}:]{1,37})(?:/(\\d{1,3}))?");

  /** Spreadsheets and web pages leave no-break spaces; joined files, byte-order marks. */
  private static final Pattern SPACE = Pattern.compile("[\\h\\uFEFF]");

  /** Reads a range from each line, and returns them in order, with no address twice. */
  static List<AddressRange> read(Path file) throws IOException {
    byte[] bytes;
    try (var in = Files.newInputStream(file)) {
      bytes = in.readNBytes(MAX_FILE_BYTES + 1);
    }
    if (bytes.length > MAX_FILE_BYTES) {
      throw new IllegalArgumentException(file + " is larger than 16 MB");
    }
    List<AddressRange> ranges = new ArrayList<>();
    int number = 0;
    for (String line : new String(bytes, StandardCharsets.UTF_8).lines().toList()) {
      number++;
      String text = SPACE.matcher(line.split("#", 2)[0]).replaceAll(" ").strip();
      try {
        if (!text.isEmpty()) {
          ranges.add(parse(text));
        }
      } catch (IllegalArgumentException bad) {
        throw new IllegalArgumentException(
            "%s, line %d: \"%.60s\" %s".formatted(file, number, printable(text), bad.getMessage()),
            bad);
      }
    }
    if (ranges.isEmpty()) {
      throw new IllegalArgumentException(file + " names no range");
    }
    return withoutOverlaps(ranges);
  }

  static AddressRange parse(String text) {
    if (text.indexOf('\0') >= 0) {
      throw new IllegalArgumentException("is not text; save the file as UTF-8");
    }
    String malformed = "is not one address or range such as 127.0.0.0/30";
    Matcher cidr = CIDR.matcher(text);
    if (!cidr.matches()) {
      throw new IllegalArgumentException(malformed);
    }
    byte[] address;
    try {
      address = InetAddress.ofLiteral(cidr.group(1)).getAddress();
    } catch (IllegalArgumentException notAnAddress) {
      throw new IllegalArgumentException(malformed, notAnAddress);
    }
    int bits = address.length * Byte.SIZE;
    int hostBits = cidr.group(2) == null ? 0 : bits - Integer.parseInt(cidr.group(2));
    if (hostBits < 0 || hostBits > MAX_HOST_BITS) {
      throw new IllegalArgumentException(
          "needs a prefix from /%d to /%d".formatted(bits - MAX_HOST_BITS, bits));
    }
    BigInteger first = new BigInteger(1, address).shiftRight(hostBits).shiftLeft(hostBits);
    return new AddressRange(address.length, first, hostBits);
  }

  /** Blocks nest or lie apart, so after sorting each can only be inside the last one kept. */
  private static List<AddressRange> withoutOverlaps(List<AddressRange> ranges) {
    ranges.sort(
        Comparator.comparingInt(AddressRange::width)
            .thenComparing(AddressRange::first)
            .thenComparingInt(range -> -range.hostBits));
    List<AddressRange> kept = new ArrayList<>();
    for (AddressRange range : ranges) {
      if (kept.isEmpty() || !kept.getLast().contains(range)) {
        kept.add(range);
      }
    }
    return kept;
  }

  private boolean contains(AddressRange other) {
    return width == other.width
        && first.shiftRight(hostBits).equals(other.first.shiftRight(hostBits));
  }

  private static String printable(String text) {
    return text.replaceAll("\\p{C}", "?");
  }

  int size() {
    return 1 << hostBits;
  }

  InetAddress address(int index) {
    BigInteger value = first.add(BigInteger.valueOf(index));
    byte[] bytes = new byte[width];
    for (int i = 0; i < width; i++) {
      bytes[i] = value.shiftRight((width - 1 - i) * Byte.SIZE).byteValue();
    }
    try {
      return InetAddress.getByAddress(bytes);
    } catch (UnknownHostException wrongWidth) {
      throw new AssertionError(wrongWidth);
    }
  }

  @Override
  public String toString() {
    return address(0).getHostAddress() + "/" + (width * Byte.SIZE - hostBits);
  }
}
