/** What every collection is made of: rows, packed in a record or held in a tree of chunks. */
@NullMarked
package dev.ebb.store.rows;

import org.jspecify.annotations.NullMarked;
