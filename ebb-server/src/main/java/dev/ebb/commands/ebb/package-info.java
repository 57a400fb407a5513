/** The commands that only Ebb has. */
@NullMarked
package dev.ebb.commands.ebb;

import org.jspecify.annotations.NullMarked;
