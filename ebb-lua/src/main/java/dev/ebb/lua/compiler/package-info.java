/** Turns source text into a syntax tree, and the tree into register code. */
@NullMarked
package dev.ebb.lua.compiler;

import org.jspecify.annotations.NullMarked;
