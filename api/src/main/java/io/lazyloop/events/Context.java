package io.lazyloop.events;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Typed values that handlers share. A session lies within an application, and that within the
 * system: reading falls back on the enclosing context, and writing never does. Any thread may do
 * either.
 */
@SuppressWarnings("unchecked") // Only a Key<T> puts a value, and that is a T.
public abstract sealed class Context permits EventSystem, Application, Session {
  private final Map<Key<?>, Object> values = new ConcurrentHashMap<>();
  private final @Nullable Context enclosing;

  Context(@Nullable Context enclosing) {
    this.enclosing = enclosing;
  }

  /**
   * Looks for a value here and then in the enclosing contexts.
   *
   * @param <T> its type
   * @param key its key
   * @return the nearest value
   */
  public final <T> Optional<T> find(Key<T> key) {
    T value = (T) values.get(key);
    return value == null && enclosing != null ? enclosing.find(key) : Optional.ofNullable(value);
  }

  /**
   * As {@link #find}, for a value that must be there.
   *
   * @param <T> its type
   * @param key its key
   * @return the nearest value
   * @throws NoSuchElementException if there is none
   */
  public final <T> T get(Key<T> key) {
    return find(key).orElseThrow(() -> new NoSuchElementException("no " + key + " in " + this));
  }

  /**
   * Sets a value in this context.
   *
   * @param <T> its type
   * @param key its key
   * @param value not null
   */
  public final <T> void put(Key<T> key, T value) {
    values.put(key, requireNonNull(value, "value"));
  }

  /**
   * Gives this context's own value, making it on first use.
   *
   * @param <T> its type
   * @param key its key
   * @param initial makes the value, and must not change this context
   * @return the value
   */
  public final <T> T computeIfAbsent(Key<T> key, Supplier<? extends T> initial) {
    return (T) values.computeIfAbsent(key, _ -> requireNonNull(initial.get(), "initial value"));
  }

  /**
   * Removes this context's own value.
   *
   * @param key its key
   */
  public final void remove(Key<?> key) {
    values.remove(key);
  }

  /**
   * Names a value and fixes its type. Keys are equal only to themselves.
   *
   * @param <T> the value's type
   */
  @SuppressWarnings("UnusedTypeParameter") // It types the methods of Context.
  public static final class Key<T> {
    private final String name;

    /**
     * Makes a key.
     *
     * @param name what errors call it
     */
    public Key(String name) {
      this.name = requireNonNull(name, "name");
    }

    @Override
    public String toString() {
      return name;
    }
  }
}
