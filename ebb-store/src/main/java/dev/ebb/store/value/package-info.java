/** Values that are too large for a record, and their freeing in slices. */
@NullMarked
package dev.ebb.store.value;

import org.jspecify.annotations.NullMarked;
