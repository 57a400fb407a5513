/** The counters that INFO reports, and the slow log. */
@NullMarked
package dev.ebb.stats;

import org.jspecify.annotations.NullMarked;
