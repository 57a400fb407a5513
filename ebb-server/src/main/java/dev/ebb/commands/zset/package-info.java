/** The sorted-set commands. */
@NullMarked
package dev.ebb.commands.zset;

import org.jspecify.annotations.NullMarked;
