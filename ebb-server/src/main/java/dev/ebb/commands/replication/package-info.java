/** The commands that set up replication, carry it, and wait for it. */
@NullMarked
package dev.ebb.commands.replication;

import org.jspecify.annotations.NullMarked;
