/** Compiled functions: what the compiler writes and the interpreter runs. */
@NullMarked
package dev.ebb.lua.code;

import org.jspecify.annotations.NullMarked;
