/** The commands about the server as a whole. */
@NullMarked
package dev.ebb.commands.server;

import org.jspecify.annotations.NullMarked;
