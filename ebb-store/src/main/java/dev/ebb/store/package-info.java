/**
 * The store as a whole: its parts, its background work and its memory limit. Not a supported API.
 */
@NullMarked
package dev.ebb.store;

import org.jspecify.annotations.NullMarked;
