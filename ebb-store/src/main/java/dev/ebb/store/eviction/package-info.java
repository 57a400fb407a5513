/** Chooses the keys that give way when memory is full. */
@NullMarked
package dev.ebb.store.eviction;

import org.jspecify.annotations.NullMarked;
