/** EVAL, FCALL, SCRIPT and FUNCTION. */
@NullMarked
package dev.ebb.commands.script;

import org.jspecify.annotations.NullMarked;
