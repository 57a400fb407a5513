/** The measures, one subcommand each. */
@NullMarked
package dev.ebb.bench.measure;

import org.jspecify.annotations.NullMarked;
