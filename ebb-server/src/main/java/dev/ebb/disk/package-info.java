/** Work on files that the data thread hands to others. */
@NullMarked
package dev.ebb.disk;

import org.jspecify.annotations.NullMarked;
