/** Puts a server together, and runs it on its data thread. */
@NullMarked
package dev.ebb.server;

import org.jspecify.annotations.NullMarked;
