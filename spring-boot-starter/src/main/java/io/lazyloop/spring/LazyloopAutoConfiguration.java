package io.lazyloop.spring;

import io.lazyloop.Priority;
import io.lazyloop.metrics.LazyloopMetrics;
import io.lazyloop.servlet.OverloadFilter;
import jakarta.servlet.DispatcherType;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;

/**
 * Puts an {@link OverloadFilter} before a servlet application, and gives Micrometer a {@link
 * LazyloopMetrics}. An application's own bean of either type takes the place of the one made here.
 */
@AutoConfiguration
public final class LazyloopAutoConfiguration {
  LazyloopAutoConfiguration() {}

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  @ConditionalOnBooleanProperty(
      prefix = OverloadProperties.PREFIX,
      name = "enabled",
      matchIfMissing = true)
  @EnableConfigurationProperties(OverloadProperties.class)
  static class Overload {
    @Bean(destroyMethod = "destroy")
    @ConditionalOnMissingBean
    OverloadFilter lazyloopOverloadFilter(OverloadProperties properties, Environment environment) {
      var filter =
          OverloadFilter.builder()
              .targetDelay(properties.targetDelay())
              .maxConcurrency(properties.maxConcurrency())
              .status(properties.status())
              .retryAfter(properties.retryAfter());
      properties.low().forEach(pattern -> filter.band(pattern, Priority.LOW));
      properties.high().forEach(pattern -> filter.band(pattern, Priority.HIGH));
      properties.exempt().forEach(filter::exempt);
      ProbePaths.of(environment).forEach(filter::exempt);
      return filter.build();
    }

    /** It comes first, since each filter before it would add to the cost of a refusal. */
    @Bean
    FilterRegistrationBean<OverloadFilter> lazyloopOverloadRegistration(OverloadFilter filter) {
      var registration = new FilterRegistrationBean<>(filter);
      registration.setOrder(Ordered.HIGHEST_PRECEDENCE);
      registration.setDispatcherTypes(DispatcherType.REQUEST);
      return registration;
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "io.micrometer.core.instrument.binder.MeterBinder")
  static class Meters {
    @Bean
    @ConditionalOnMissingBean
    LazyloopMetrics lazyloopMetrics() {
      return new LazyloopMetrics();
    }
  }
}
