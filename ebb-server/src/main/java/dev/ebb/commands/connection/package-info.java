/** The commands about a client's own connection, and about those of others. */
@NullMarked
package dev.ebb.commands.connection;

import org.jspecify.annotations.NullMarked;
