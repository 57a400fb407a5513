/** Lua scripts and functions: their cache, their sandbox, and the {@code redis} table. */
@NullMarked
package dev.ebb.script;

import org.jspecify.annotations.NullMarked;
