/** The list of all commands. Each family has a package below this one. */
@NullMarked
package dev.ebb.commands;

import org.jspecify.annotations.NullMarked;
