/** The counters that INFO reports. */
@NullMarked
package dev.ebb.stats;

import org.jspecify.annotations.NullMarked;
