/** The commands that carry a value from one server to another. */
@NullMarked
package dev.ebb.commands.dump;

import org.jspecify.annotations.NullMarked;
