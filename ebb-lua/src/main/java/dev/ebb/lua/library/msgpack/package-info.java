/** The {@code cmsgpack} library, which knows MessagePack without its binary and extension types. */
@NullMarked
package dev.ebb.lua.library.msgpack;

import org.jspecify.annotations.NullMarked;
