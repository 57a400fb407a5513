/**
 * Runs an embedded server for a Spring Boot application. Its properties are supported, and its
 * classes are not.
 */
@NullMarked
package dev.ebb.spring.starter;

import org.jspecify.annotations.NullMarked;
