/**
 * Redis's directives: their declarations, the file and flags that set them, and changes while
 * running.
 *
 * <p>Names and values are <em>byte strings</em>, with one char for each byte (ISO-8859-1), so that
 * a password may hold anything. Command-line arguments, paths, file names and start-up errors are
 * ordinary text, and are converted as UTF-8.
 */
@NullMarked
package dev.ebb.config;

import org.jspecify.annotations.NullMarked;
