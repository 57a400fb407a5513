/** Both ends of Redis's replication protocol, and the changes between the two roles. */
@NullMarked
package dev.ebb.replication;

import org.jspecify.annotations.NullMarked;
