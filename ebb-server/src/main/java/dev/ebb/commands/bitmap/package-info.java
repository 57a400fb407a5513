/** The commands that treat a string as bits. */
@NullMarked
package dev.ebb.commands.bitmap;

import org.jspecify.annotations.NullMarked;
