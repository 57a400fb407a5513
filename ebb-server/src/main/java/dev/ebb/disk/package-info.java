/** Changes to files that outlast a crash, and the threads that wait for them. */
@NullMarked
package dev.ebb.disk;

import org.jspecify.annotations.NullMarked;
