/** Gives JUnit tests an Ebb server, and a clock to move: see {@link dev.ebb.junit.EbbTest}. */
@NullMarked
package dev.ebb.junit;

import org.jspecify.annotations.NullMarked;
