/** The commands on lists. */
@NullMarked
package dev.ebb.commands.list;

import org.jspecify.annotations.NullMarked;
