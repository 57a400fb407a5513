/**
 * The {@code cjson} library. Its numbers, raw bytes and error texts are not those of a strict
 * parser.
 */
@NullMarked
package dev.ebb.lua.library.json;

import org.jspecify.annotations.NullMarked;
