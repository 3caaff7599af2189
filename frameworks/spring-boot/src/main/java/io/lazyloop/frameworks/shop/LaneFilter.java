package io.lazyloop.frameworks.shop;

import io.lazyloop.Lane;
import io.lazyloop.LaneRejectedException;
import io.lazyloop.Slot;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Profile;
import org.springframework.stereotype.Component;

/**
 * Backpressure for a servlet application. With virtual threads no pool limits how many requests run
 * at once, so a lane does: some run, some wait their turn, and the rest are told to come back.
 */
@Component
@Profile("lane")
class LaneFilter extends HttpFilter {
  private final Lane lane;

  LaneFilter(
      @Value("${lane.slots-per-loop:16}") int slots,
      @Value("${lane.queue:256}") int queue,
      @Value("${lane.deadline:500ms}") Duration deadline) {
    lane = Lane.builder("http").limitPerLoop(slots).queueCapacity(queue).deadline(deadline).build();
    LoggerFactory.getLogger(LaneFilter.class).info("Serving {} at once", lane.stats().limit());
  }

  @Override
  protected void doFilter(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    // The request stays on its own thread, with its thread-locals, and only borrows a slot.
    try (Slot slot = lane.enter()) {
      boolean failed = true;
      try {
        chain.doFilter(request, response);
        failed = response.getStatus() >= HttpServletResponse.SC_INTERNAL_SERVER_ERROR;
      } finally {
        if (failed) {
          slot.fail(); // Closing cannot see a failure, and a tuner must not take one for a success.
        }
      }
    } catch (LaneRejectedException overloaded) {
      response.setStatus(HttpServletResponse.SC_SERVICE_UNAVAILABLE);
      response.setHeader("Retry-After", "1");
      response.getWriter().print(overloaded.reason());
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
      throw new ServletException("interrupted while waiting for a slot", stopping);
    }
  }

  @Override
  public void destroy() {
    lane.close();
  }
}
