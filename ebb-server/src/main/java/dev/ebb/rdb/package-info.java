/** Redis's RDB format, in files and in the payloads of DUMP. It knows nothing of the server. */
@NullMarked
package dev.ebb.rdb;

import org.jspecify.annotations.NullMarked;
