/** Who holds the memory, and what gives way when it is short. */
@NullMarked
package dev.ebb.store.budget;

import org.jspecify.annotations.NullMarked;
