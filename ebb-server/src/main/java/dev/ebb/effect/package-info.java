/**
 * What commands, expiry and eviction have done, as commands that do the same anywhere, any time.
 */
@NullMarked
package dev.ebb.effect;

import org.jspecify.annotations.NullMarked;
