/** Lua's values and their conversions, and the meter of a script's work and memory. */
@NullMarked
package dev.ebb.lua.value;

import org.jspecify.annotations.NullMarked;
