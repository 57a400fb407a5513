/** Snapshots and the append-only file: when they are written, and how that survives a crash. */
@NullMarked
package dev.ebb.persistence;

import org.jspecify.annotations.NullMarked;
