/** The commands on keys of any type, on their deadlines, and on whole databases. */
@NullMarked
package dev.ebb.commands.key;

import org.jspecify.annotations.NullMarked;
