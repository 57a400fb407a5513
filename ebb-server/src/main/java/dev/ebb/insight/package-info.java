/** What an operator can ask about keys: why one went, and when the others will. */
@NullMarked
package dev.ebb.insight;

import org.jspecify.annotations.NullMarked;
