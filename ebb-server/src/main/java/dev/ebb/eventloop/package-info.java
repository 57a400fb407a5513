/** The server without its sockets: one turn serves clients and does background work. */
@NullMarked
package dev.ebb.eventloop;

import org.jspecify.annotations.NullMarked;
