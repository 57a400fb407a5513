/** Sockets, TLS and the HTTP listener: all that moves bytes, and runs no command. */
@NullMarked
package dev.ebb.net;

import org.jspecify.annotations.NullMarked;
