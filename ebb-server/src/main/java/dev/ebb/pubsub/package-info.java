/** Channels, patterns and keyspace notifications. */
@NullMarked
package dev.ebb.pubsub;

import org.jspecify.annotations.NullMarked;
