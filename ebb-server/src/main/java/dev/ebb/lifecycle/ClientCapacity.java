package dev.ebb.lifecycle;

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

/** Keeps {@code maxclients} within the process's limit on open files, and within the Java heap. */
final class ClientCapacity {
  private static final Logger LOG = LoggerFactory.getLogger(ClientCapacity.class);

  /** For the JVM, the listeners and the connections that are being refused. */
  private static final int RESERVED_FILES = 64;

  /** A connection takes 2.4 KB, so together they stay under a third of the heap. */
  private static final int HEAP_BYTES_PER_CLIENT = 8 << 10;

  private ClientCapacity() {}

  static void follow(Config config, long heapBytes) throws IOException {
    long maxFiles =
        ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean system
            ? system.getMaxFileDescriptorCount()
            : -1;
    follow(config, heapBytes, maxFiles);
  }

  /**
   * Lowers the setting if need be, and refuses later changes past the limit.
   *
   * @param maxFiles negative if there is no limit
   */
  static void follow(Config config, long heapBytes, long maxFiles) throws IOException {
    long byFiles = maxFiles < 0 ? Long.MAX_VALUE : maxFiles - RESERVED_FILES;
    long capacity = Math.min(byFiles, heapBytes / HEAP_BYTES_PER_CLIENT);
    if (config.get(Directives.MAXCLIENTS) > capacity) {
      String cause =
          capacity == byFiles
              ? "a limit of " + maxFiles + " open files"
              : "a Java heap of " + (heapBytes >> 20) + " MB";
      try {
        config.set(List.of(Map.entry("maxclients", Long.toString(capacity))), true);
      } catch (ConfigException e) {
        throw new IOException(cause + " leaves none for clients", e);
      }
      LOG.warn("maxclients is lowered to {}, to fit {}", capacity, cause);
    }
    config.onChange(
        () -> {
          if (config.get(Directives.MAXCLIENTS) > capacity) {
            throw new ConfigException(
                (capacity == byFiles ? "The operating system" : "The Java heap")
                    + " is not able to handle the specified number of clients, try with "
                    + capacity);
          }
        },
        Directives.MAXCLIENTS);
  }
}
