/** Off-heap memory: blocks, pages, size classes, movable chunks and compaction. */
@NullMarked
package dev.ebb.store.memory;

import org.jspecify.annotations.NullMarked;
