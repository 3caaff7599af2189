package io.lazyloop.internal.jdk;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Has the JVM compile a method by itself. The optimising compiler would make one piece of the whole
 * duty cycle, and compile that again whenever a rare branch is first taken, which keeps a core from
 * the application for seconds.
 *
 * <p>The JVM's own annotation for this counts only in the JDK's classes. So the build pads the
 * method beyond the size that the JVM inlines: see {@code
 * runtime/src/build/java/PadNotInlined.java}.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.CLASS)
public @interface NotInlined {}
