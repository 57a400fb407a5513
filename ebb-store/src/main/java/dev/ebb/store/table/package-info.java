/** The hash table that finds a key's record. */
@NullMarked
package dev.ebb.store.table;

import org.jspecify.annotations.NullMarked;
