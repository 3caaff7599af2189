package io.lazyloop.behaviour;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs each test a second time, as several copies at once beside a {@link Crowd}: a loop batches
 * only when several threads are runnable. The copies share the test's instance and arguments.
 */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@interface AlsoInCrowd {}
