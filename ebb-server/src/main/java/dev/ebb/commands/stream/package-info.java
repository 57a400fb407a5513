/** The commands on streams. */
@NullMarked
package dev.ebb.commands.stream;

import org.jspecify.annotations.NullMarked;
