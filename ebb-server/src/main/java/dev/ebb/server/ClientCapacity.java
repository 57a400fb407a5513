package dev.ebb.server;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.ebb.config.Config;
import dev.ebb.config.ConfigException;
import dev.ebb.config.Directives;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps {@code maxclients} within the process's limit on open files. */
final class ClientCapacity {
  private static final Logger LOG = LoggerFactory.getLogger(ClientCapacity.class);

  /** For the JVM, the listeners and the connections that are being refused. */
  private static final int RESERVED_FILES = 64;

  private ClientCapacity() {}

  static void follow(Config config) throws IOException {
    if (ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean system) {
      follow(config, system.getMaxFileDescriptorCount());
    }
  }

  /** Lowers the setting if need be, and refuses later changes past the limit. */
  static void follow(Config config, long maxFiles) throws IOException {
    long capacity = maxFiles < 0 ? Long.MAX_VALUE : maxFiles - RESERVED_FILES;
    if (config.get(Directives.MAXCLIENTS) > capacity) {
      try {
        config.set(List.of(Map.entry("maxclients", Long.toString(capacity))), true);
      } catch (ConfigException e) {
        throw new IOException("a limit of " + maxFiles + " open files leaves none for clients", e);
      }
      LOG.warn("maxclients is lowered to {}, as only {} files may be open", capacity, maxFiles);
    }
    config.onChange(
        () -> {
          if (config.get(Directives.MAXCLIENTS) > capacity) {
            throw new ConfigException(
                "The operating system is not able to handle the specified number of clients, try"
                    + " with "
                    + capacity);
          }
        },
        Directives.MAXCLIENTS);
  }
}
