/** How a command is declared, checked and run, and what its handler is given. */
@NullMarked
package dev.ebb.command;

import org.jspecify.annotations.NullMarked;
