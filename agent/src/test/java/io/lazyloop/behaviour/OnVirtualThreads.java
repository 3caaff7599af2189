package io.lazyloop.behaviour;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;

/** Marks tests of what only a virtual thread does. */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Tag("virtual-threads")
@DisabledIfSystemProperty(named = "behaviour.platform", matches = "true")
@interface OnVirtualThreads {}
