/** Users, their rules, and the log of refusals. Strings have one char for each byte. */
@NullMarked
package dev.ebb.acl;

import org.jspecify.annotations.NullMarked;
