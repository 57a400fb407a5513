/** The injected clocks. */
@NullMarked
package dev.ebb.store.time;

import org.jspecify.annotations.NullMarked;
