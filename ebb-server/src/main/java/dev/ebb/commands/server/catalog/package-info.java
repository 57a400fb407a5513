/** COMMAND: what the declarations say, in the forms that Redis's clients read. */
@NullMarked
package dev.ebb.commands.server.catalog;

import org.jspecify.annotations.NullMarked;
