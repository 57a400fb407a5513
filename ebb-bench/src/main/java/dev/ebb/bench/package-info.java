/** The {@code ebb-bench} command line. */
@NullMarked
package dev.ebb.bench;

import org.jspecify.annotations.NullMarked;
