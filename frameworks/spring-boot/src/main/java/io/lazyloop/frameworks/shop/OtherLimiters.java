package io.lazyloop.frameworks.shop;

import com.netflix.concurrency.limits.limit.Gradient2Limit;
import com.netflix.concurrency.limits.limiter.SimpleLimiter;
import io.github.resilience4j.bulkhead.Bulkhead;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;

/** Other libraries' limiters with their defaults. They stand and refuse as the starter does. */
@Configuration(proxyBeanMethods = false)
class OtherLimiters {
  @Bean
  @ConditionalOnProperty(name = "limiter", havingValue = "bulkhead")
  FilterRegistrationBean<Filter> bulkhead() {
    Bulkhead bulkhead = Bulkhead.ofDefaults("http");
    Optional<Runnable> release = Optional.of(bulkhead::onComplete);
    return first(() -> bulkhead.tryAcquirePermission() ? release : Optional.empty());
  }

  @Bean
  @ConditionalOnProperty(name = "limiter", havingValue = "gradient2")
  FilterRegistrationBean<Filter> gradient2() {
    SimpleLimiter<String> limiter =
        SimpleLimiter.newBuilder().limit(Gradient2Limit.newDefault()).build();
    return first(() -> limiter.acquire("http").map(permit -> permit::onSuccess));
  }

  /** The limiter answers with what gives the permit back, or with nothing. */
  private static FilterRegistrationBean<Filter> first(Supplier<Optional<Runnable>> limiter) {
    Filter filter =
        (request, response, chain) -> {
          Optional<Runnable> release = limiter.get();
          if (release.isEmpty()) {
            ((HttpServletResponse) response).setStatus(429);
            response.setContentLength(0);
            return;
          }
          try {
            chain.doFilter(request, response);
          } finally {
            release.get().run();
          }
        };
    var registration = new FilterRegistrationBean<>(filter);
    registration.setOrder(Ordered.HIGHEST_PRECEDENCE);
    return registration;
  }
}
