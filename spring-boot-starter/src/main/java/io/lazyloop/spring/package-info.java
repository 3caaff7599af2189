/** Sets up the overload filter and the meters in Spring Boot. */
@NullMarked
package io.lazyloop.spring;

import org.jspecify.annotations.NullMarked;
