/** The hash commands. */
@NullMarked
package dev.ebb.commands.hash;

import org.jspecify.annotations.NullMarked;
