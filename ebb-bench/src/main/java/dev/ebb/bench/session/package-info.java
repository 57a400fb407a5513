/** The use of a server for one measure, after which its keys and settings are as they were. */
@NullMarked
package dev.ebb.bench.session;

import org.jspecify.annotations.NullMarked;
