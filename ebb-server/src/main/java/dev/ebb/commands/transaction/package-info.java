/** MULTI, EXEC and WATCH. */
@NullMarked
package dev.ebb.commands.transaction;

import org.jspecify.annotations.NullMarked;
