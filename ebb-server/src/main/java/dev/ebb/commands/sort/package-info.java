/** SORT and SORT_RO. */
@NullMarked
package dev.ebb.commands.sort;

import org.jspecify.annotations.NullMarked;
