package dev.ebb.command;

import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The orderly end of a server, for SHUTDOWN and for signals. */
public final class Shutdown {
  private static final Logger LOG = LoggerFactory.getLogger(Shutdown.class);

  /** The options of SHUTDOWN. */
  public enum Option {
    NOSAVE,
    SAVE,
    NOW,
    FORCE,
    ABORT
  }

  private Shutdown() {}

  /** Secures the data, and has the server stop. Returns false if it has to stay up instead. */
  public static boolean attempt(ServerState server, Set<Option> options) {
    boolean save =
        options.contains(Option.SAVE)
            || (server.persistence.saver.hasRules() && !options.contains(Option.NOSAVE));
    // A busy script is cut short, and what it has written must not reach the disk.
    if (!server.scripts.watchdog.isBusy() && !server.persistence.secure(save)) {
      if (!options.contains(Option.FORCE)) {
        LOG.warn(
            "The data could not be saved, so the server stays up. SHUTDOWN FORCE stops it anyway");
        return false;
      }
      LOG.warn("The data could not be saved, and the server stops anyway");
    }
    server.shutDown();
    return true;
  }
}
