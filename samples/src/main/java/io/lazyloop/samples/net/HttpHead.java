package io.lazyloop.samples.net;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.lazyloop.net.Connection;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The first line and the header fields of an HTTP/1 request or response. */
record HttpHead(String firstLine, List<Field> fields) {
  static final int MAX_LINE = 8192;
  private static final int MAX_FIELDS = 100;
  private static final Pattern FIELD = Pattern.compile("([\\w!#$%&'*+.^`|~-]+):([^\\r\\x00]*)");

  record Field(String name, String value) {}

  static HttpHead read(Connection from) throws IOException {
    String firstLine = readLine(from);
    if (firstLine.isEmpty()) { // Some clients end a body with a spare CRLF.
      firstLine = readLine(from);
    }
    return new HttpHead(firstLine, readFields(from));
  }

  /** Reads header or trailer fields, and the empty line that ends them. */
  static List<Field> readFields(Connection from) throws IOException {
    List<Field> fields = new ArrayList<>();
    for (String line = readLine(from); !line.isEmpty(); line = readLine(from)) {
      Matcher field = FIELD.matcher(line);
      if (!field.matches() || fields.size() == MAX_FIELDS) {
        throw new ProtocolException("A malformed header field, or more than " + MAX_FIELDS);
      }
      fields.add(new Field(field.group(1), field.group(2).strip()));
    }
    return fields;
  }

  /** HTTP's lines are bytes in no one encoding, so each byte becomes one character. */
  static String readLine(Connection from) throws IOException {
    String line = from.readLine(MAX_LINE, ISO_8859_1);
    if (line == null) {
      throw new EOFException("The peer closed inside a message");
    }
    return line;
  }

  static void writeLine(Connection to, String line) throws IOException {
    to.out().write((line + "\r\n").getBytes(ISO_8859_1));
  }

  /** The comma-separated values of every field with this name, in lower case. */
  List<String> values(String name) {
    List<String> values = new ArrayList<>(0);
    for (Field field : fields) {
      if (field.name.equalsIgnoreCase(name)) {
        Arrays.stream(field.value.split(",", -1))
            .forEach(value -> values.add(value.strip().toLowerCase(Locale.ROOT)));
      }
    }
    return values;
  }

  /** The declared length of the body, or -1. */
  long contentLength() throws ProtocolException {
    List<String> lengths = values("Content-Length");
    if (lengths.isEmpty()) {
      return -1;
    }
    if (lengths.size() > 1 || !lengths.getFirst().matches("\\d{1,18}")) {
      throw new ProtocolException("Content-Length is not one number");
    }
    return Long.parseLong(lengths.getFirst());
  }
}
