package io.lazyloop.frameworks.shop;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.stereotype.Component;

/** Tells a client that asks which thread, on which carrier, serves its request. */
@Component
class ThreadHeaderFilter extends HttpFilter {
  private static final String HEADER = "Served-By";

  @Override
  protected void doFilter(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    if (request.getHeader(HEADER) != null) {
      response.setHeader(HEADER, Thread.currentThread().toString());
    }
    chain.doFilter(request, response);
  }
}
