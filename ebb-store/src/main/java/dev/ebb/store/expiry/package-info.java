/** Removes the keys that nobody reads once their deadline has passed. */
@NullMarked
package dev.ebb.store.expiry;

import org.jspecify.annotations.NullMarked;
