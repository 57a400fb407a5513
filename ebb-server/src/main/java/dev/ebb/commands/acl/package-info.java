/** The ACL command. */
@NullMarked
package dev.ebb.commands.acl;

import org.jspecify.annotations.NullMarked;
