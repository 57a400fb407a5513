/** The commands on string values. */
@NullMarked
package dev.ebb.commands.string;

import org.jspecify.annotations.NullMarked;
