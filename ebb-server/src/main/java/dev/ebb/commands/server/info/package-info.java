/** INFO and MEMORY: what the server reports of its state. */
@NullMarked
package dev.ebb.commands.server.info;

import org.jspecify.annotations.NullMarked;
