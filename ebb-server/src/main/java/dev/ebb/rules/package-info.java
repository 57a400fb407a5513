/** Key rules: deadlines by pattern, protection from eviction, and the expiry feed. */
@NullMarked
package dev.ebb.rules;

import org.jspecify.annotations.NullMarked;
