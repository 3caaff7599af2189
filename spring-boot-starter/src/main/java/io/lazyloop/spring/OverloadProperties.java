package io.lazyloop.spring;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationUnit;

/**
 * The properties under {@code lazyloop.overload}.
 *
 * @param enabled Whether requests are refused under overload.
 * @param targetDelay Wait of requests that, if it lasts, means overload.
 * @param maxConcurrency Most requests that run at once, streams included.
 * @param status HTTP status of a refusal. Tomcat closes the connection after a 503.
 * @param retryAfter Retry-After of a refusal, in seconds unless a unit is given.
 * @param exempt Paths that are never refused, besides the probes. Each is a path, which may end in
 *     a slash and two stars.
 * @param high Paths that are refused last.
 * @param low Paths that are refused first.
 */
@ConfigurationProperties(OverloadProperties.PREFIX)
public record OverloadProperties(
    @DefaultValue("true") boolean enabled,
    @DefaultValue("50ms") Duration targetDelay,
    @DefaultValue("100000") int maxConcurrency,
    @DefaultValue("429") int status,
    @DefaultValue("1s") @DurationUnit(ChronoUnit.SECONDS) Duration retryAfter,
    @DefaultValue List<String> exempt,
    @DefaultValue List<String> high,
    @DefaultValue List<String> low) {
  static final String PREFIX = "lazyloop.overload";
}
