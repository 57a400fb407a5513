/**
 * Redis's RDB format, in files and in the payloads of DUMP. It knows the store and nothing else.
 */
@NullMarked
package dev.ebb.rdb;

import org.jspecify.annotations.NullMarked;
