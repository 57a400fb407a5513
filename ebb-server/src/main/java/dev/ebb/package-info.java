/**
 * Ebb inside an application: see {@link dev.ebb.EbbServer}.
 *
 * <p>This package and {@code dev.ebb.junit} are the supported Java API. Every other package may
 * change in any release.
 */
@NullMarked
package dev.ebb;

import org.jspecify.annotations.NullMarked;
