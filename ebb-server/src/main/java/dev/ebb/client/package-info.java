/** Connected clients: their state, their buffered bytes, and what they watch or wait for. */
@NullMarked
package dev.ebb.client;

import org.jspecify.annotations.NullMarked;
