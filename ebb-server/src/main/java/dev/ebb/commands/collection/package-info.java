/** What the commands of all collection types share. */
@NullMarked
package dev.ebb.commands.collection;

import org.jspecify.annotations.NullMarked;
