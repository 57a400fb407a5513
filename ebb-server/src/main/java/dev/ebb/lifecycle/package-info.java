/** Puts a server together, and runs it on its data thread. */
@NullMarked
package dev.ebb.lifecycle;

import org.jspecify.annotations.NullMarked;
