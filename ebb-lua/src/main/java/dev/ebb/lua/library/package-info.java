/**
 * The libraries that scripts see: Lua's own, less what reaches outside, and some for data formats.
 */
@NullMarked
package dev.ebb.lua.library;

import org.jspecify.annotations.NullMarked;
