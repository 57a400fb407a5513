/** Connected clients: their state, and the bytes waiting to be read or sent. */
@NullMarked
package dev.ebb.client;

import org.jspecify.annotations.NullMarked;
