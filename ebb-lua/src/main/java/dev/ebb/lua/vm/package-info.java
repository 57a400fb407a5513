/** The interpreter: calls, coroutines, metamethods and errors. */
@NullMarked
package dev.ebb.lua.vm;

import org.jspecify.annotations.NullMarked;
