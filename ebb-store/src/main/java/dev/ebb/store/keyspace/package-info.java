/** Databases of keys: records, deadlines and the one door for lookups. */
@NullMarked
package dev.ebb.store.keyspace;

import org.jspecify.annotations.NullMarked;
