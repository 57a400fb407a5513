/** Sockets. Netty is used here and nowhere else, and only moves bytes. */
@NullMarked
package dev.ebb.net;

import org.jspecify.annotations.NullMarked;
