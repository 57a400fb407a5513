/** Tells Spring Boot 3 or 4 where an embedded server is. Not a supported API. */
@NullMarked
package dev.ebb.spring;

import org.jspecify.annotations.NullMarked;
