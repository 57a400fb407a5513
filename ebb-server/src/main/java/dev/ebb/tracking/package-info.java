/** Client-side caching: which clients may hold which keys, and the invalidations that they get. */
@NullMarked
package dev.ebb.tracking;

import org.jspecify.annotations.NullMarked;
