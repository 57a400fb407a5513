/** The set commands. */
@NullMarked
package dev.ebb.commands.set;

import org.jspecify.annotations.NullMarked;
