/** Which release this is. */
@NullMarked
package dev.ebb.version;

import org.jspecify.annotations.NullMarked;
