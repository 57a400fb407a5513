/** Redis's conventions for text: quoting, numbers and glob patterns. */
@NullMarked
package dev.ebb.text;

import org.jspecify.annotations.NullMarked;
