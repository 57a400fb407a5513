/** Tables of results and lines of progress. */
@NullMarked
package dev.ebb.bench.report;

import org.jspecify.annotations.NullMarked;
