/** The server without its sockets: one turn serves clients and does background work. */
@NullMarked
package dev.ebb.engine;

import org.jspecify.annotations.NullMarked;
