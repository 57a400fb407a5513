/** Databases of keys: records, deadlines and the lookup that applies expiry. */
@NullMarked
package dev.ebb.store.keyspace;

import org.jspecify.annotations.NullMarked;
