package io.lazyloop.internal.link;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Records as pairs of strings, such as {@code lanes.0.limit=4}, for a reader that has other classes
 * of the same shape: the agent, or another process. Components are records, lists, strings, {@code
 * int} and {@code long}. What a writer of another release leaves out reads as empty or 0.
 */
public final class FlatRecords {
  private FlatRecords() {}

  /** The record's pairs, with keys that start with the prefix and a dot. */
  public static Map<String, String> write(String prefix, Record value) {
    Map<String, String> pairs = new HashMap<>();
    try {
      write(prefix, value, pairs);
    } catch (ReflectiveOperationException notPublic) {
      throw new IllegalArgumentException(notPublic);
    }
    return pairs;
  }

  private static void write(String key, Object value, Map<String, String> pairs)
      throws ReflectiveOperationException {
    if (value instanceof Record) {
      for (RecordComponent component : value.getClass().getRecordComponents()) {
        write(key + "." + component.getName(), component.getAccessor().invoke(value), pairs);
      }
    } else if (value instanceof List<?> list) {
      pairs.put(key, Integer.toString(list.size()));
      for (int index = 0; index < list.size(); index++) {
        write(key + "." + index, list.get(index), pairs);
      }
    } else {
      pairs.put(key, value.toString());
    }
  }

  /** The reverse of {@link #write}. */
  public static <R extends Record> R read(String prefix, Class<R> type, Map<?, ?> pairs) {
    try {
      return type.cast(readValue(prefix, type, pairs));
    } catch (ReflectiveOperationException refused) {
      throw new IllegalArgumentException(refused);
    }
  }

  private static Object readValue(String key, Type type, Map<?, ?> pairs)
      throws ReflectiveOperationException {
    if (type instanceof Class<?> shape && shape.isRecord()) {
      RecordComponent[] components = shape.getRecordComponents();
      Class<?>[] types = new Class<?>[components.length];
      Object[] values = new Object[components.length];
      for (int index = 0; index < components.length; index++) {
        RecordComponent component = components[index];
        types[index] = component.getType();
        values[index] =
            readValue(key + "." + component.getName(), component.getGenericType(), pairs);
      }
      return shape.getConstructor(types).newInstance(values);
    }
    String text = pairs.get(key) instanceof String found ? found : "";
    if (type.equals(String.class)) {
      return text;
    }
    long number = text.isEmpty() ? 0 : Long.parseLong(text);
    if (type instanceof ParameterizedType list) {
      List<Object> elements = new ArrayList<>();
      for (int index = 0; index < number; index++) {
        elements.add(readValue(key + "." + index, list.getActualTypeArguments()[0], pairs));
      }
      return elements;
    }
    if (type.equals(int.class)) {
      return (int) number;
    }
    return number;
  }
}
