/** Load generation: as fast as a server answers, or on a fixed schedule. */
@NullMarked
package dev.ebb.bench.load;

import org.jspecify.annotations.NullMarked;
