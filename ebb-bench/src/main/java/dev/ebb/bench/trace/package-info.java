/** Reads cache traces: lists of keys, CSV and the output of MONITOR. */
@NullMarked
package dev.ebb.bench.trace;

import org.jspecify.annotations.NullMarked;
