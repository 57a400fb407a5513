/** The data types, and how each lies in a record and in rows. */
@NullMarked
package dev.ebb.store.type;

import org.jspecify.annotations.NullMarked;
