/** The server as a process: its command line, log, pid file and exit status. */
@NullMarked
package dev.ebb.launch;

import org.jspecify.annotations.NullMarked;
