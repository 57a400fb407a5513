/** Byte strings that are read in place, wherever they lie, and their hash. */
@NullMarked
package dev.ebb.store.bytes;

import org.jspecify.annotations.NullMarked;
