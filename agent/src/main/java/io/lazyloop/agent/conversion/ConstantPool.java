package io.lazyloop.agent.conversion;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.List;

/**
 * The constants of a class file (JVMS 4.4), as far as it takes to send a static call to another
 * class. Every class of every application passes through here, and the JDK's class-file API would
 * add about 0.1 s to each start.
 */
final class ConstantPool {
  private static final int COUNT_OFFSET = 8;
  private static final int LARGEST_COUNT = 0xffff;

  private static final byte UTF8 = 1;
  private static final byte LONG = 5;
  private static final byte DOUBLE = 6;
  private static final byte CLASS = 7;
  private static final byte METHOD = 10;

  /** The bytes of a constant, by its tag. A text's own bytes come on top. */
  private static final byte[] SIZES = {
    0, 3, 0, 5, 5, 9, 9, 3, 3, 5, 5, 5, 5, 0, 0, 4, 3, 5, 5, 3, 3
  };

  private final byte[] file;

  /** By index. The second index of a long or a double has the offset 0, where no tag is. */
  private final int[] offsets;

  private final int end;

  /** Throws a {@code RuntimeException} at a damaged file, which is the JVM's to refuse. */
  ConstantPool(byte[] classFile) {
    file = classFile;
    offsets = new int[number(COUNT_OFFSET)];
    int at = COUNT_OFFSET + 2;
    for (int index = 1; index < offsets.length; index++) {
      byte tag = classFile[at];
      offsets[index] = at;
      at += tag == UTF8 ? SIZES[tag] + number(at + 1) : SIZES[tag];
      index += tag == LONG || tag == DOUBLE ? 1 : 0;
    }
    end = at;
  }

  /** The indices of the references to a method of any class. All texts here must be ASCII. */
  List<Integer> references(String name, String descriptor) {
    List<Integer> found = new ArrayList<>();
    for (int index = 1; index < offsets.length; index++) {
      if (file[offsets[index]] == METHOD) {
        int nameAndType = offsets[number(offsets[index] + 3)];
        if (isText(number(nameAndType + 1), name) && isText(number(nameAndType + 3), descriptor)) {
          found.add(index);
        }
      }
    }
    return found;
  }

  /** Whether each of these references names that class. */
  boolean allName(List<Integer> references, String owner) {
    for (int reference : references) {
      if (!isText(number(offsets[number(offsets[reference] + 1)] + 1), owner)) {
        return false;
      }
    }
    return true;
  }

  /** A copy of the class file in which these references name another class. */
  byte[] redirect(List<Integer> references, String owner) {
    int textIndex = offsets.length;
    int classIndex = textIndex + 1;
    if (classIndex >= LARGEST_COUNT) {
      throw new IllegalArgumentException("the class has no room for two more constants");
    }
    byte[] text = owner.getBytes(ISO_8859_1);
    int classOffset = end + SIZES[UTF8] + text.length;
    int newEnd = classOffset + SIZES[CLASS];
    byte[] copy = new byte[file.length + newEnd - end];
    System.arraycopy(file, 0, copy, 0, end);
    System.arraycopy(file, end, copy, newEnd, file.length - end);
    putNumber(copy, COUNT_OFFSET, classIndex + 1);
    copy[end] = UTF8;
    putNumber(copy, end + 1, text.length);
    System.arraycopy(text, 0, copy, end + SIZES[UTF8], text.length);
    copy[classOffset] = CLASS;
    putNumber(copy, classOffset + 1, textIndex);
    for (int reference : references) {
      putNumber(copy, offsets[reference] + 1, classIndex);
    }
    return copy;
  }

  private boolean isText(int index, String text) {
    int at = offsets[index];
    return number(at + 1) == text.length()
        && new String(file, at + SIZES[UTF8], text.length(), ISO_8859_1).equals(text);
  }

  private int number(int at) {
    return (file[at] & 0xff) << 8 | (file[at + 1] & 0xff);
  }

  private static void putNumber(byte[] bytes, int at, int number) {
    bytes[at] = (byte) (number >> 8);
    bytes[at + 1] = (byte) number;
  }
}
