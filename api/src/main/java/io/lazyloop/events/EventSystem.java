package io.lazyloop.events;

import java.util.ArrayList;
import java.util.List;

/** The context that several applications share. They share no queue, limit or handler. */
public final class EventSystem extends Context implements AutoCloseable {
  /** The open applications, oldest first. Guards itself and {@code closed}. */
  private final List<Application> applications = new ArrayList<>();

  private boolean closed;

  /** Makes a system with no applications. */
  public EventSystem() {
    super(null);
  }

  /**
   * Begins an application.
   *
   * @param name what its lanes and errors are called
   * @return a builder with no handlers
   */
  public ApplicationBuilder application(String name) {
    return new ApplicationBuilder(this, name);
  }

  /**
   * {@linkplain Application#close Closes} the applications one by one, newest first, so that one
   * that is draining can still raise events in those built before it.
   *
   * @throws IllegalStateException if called by a handler, which would wait for itself; nothing is
   *     closed then
   */
  @Override
  public void close() {
    List<Application> open;
    synchronized (applications) {
      applications.forEach(Application::checkCallerIsNoHandler);
      closed = true;
      open = List.copyOf(applications);
    }
    open.reversed().forEach(Application::close);
  }

  Application open(ApplicationBuilder settings) {
    synchronized (applications) {
      if (closed) {
        throw new IllegalStateException("the event system is closed");
      }
      Application application = new Application(this, settings);
      applications.add(application);
      return application;
    }
  }

  void forget(Application application) {
    synchronized (applications) {
      applications.remove(application);
    }
  }

  @Override
  public String toString() {
    return "the event system";
  }
}
