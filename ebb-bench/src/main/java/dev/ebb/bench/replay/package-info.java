/** Runs a trace through the store under several policies and memory limits. */
@NullMarked
package dev.ebb.bench.replay;

import org.jspecify.annotations.NullMarked;
