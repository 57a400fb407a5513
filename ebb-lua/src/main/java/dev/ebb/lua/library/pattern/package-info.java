/** Lua's patterns: compiled into steps, and matched without recursion. */
@NullMarked
package dev.ebb.lua.library.pattern;

import org.jspecify.annotations.NullMarked;
