/** The wire protocol: parses requests and encodes replies, in RESP2 and RESP3. */
@NullMarked
package dev.ebb.resp;

import org.jspecify.annotations.NullMarked;
