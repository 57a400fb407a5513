/** A small blocking RESP2 client. */
@NullMarked
package dev.ebb.bench.client;

import org.jspecify.annotations.NullMarked;
