/** The commands that subscribe, publish, and tell who listens. */
@NullMarked
package dev.ebb.commands.pubsub;

import org.jspecify.annotations.NullMarked;
