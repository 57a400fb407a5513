/** The timing wheel that sorts small entries by deadline. */
@NullMarked
package dev.ebb.store.wheel;

import org.jspecify.annotations.NullMarked;
