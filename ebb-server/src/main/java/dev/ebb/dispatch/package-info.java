/**
 * How a command is declared, checked and run, and what its handler is given: the call, the server's
 * parts, and how changes are passed on.
 */
@NullMarked
package dev.ebb.dispatch;

import org.jspecify.annotations.NullMarked;
