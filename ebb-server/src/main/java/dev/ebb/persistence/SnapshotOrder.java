package dev.ebb.persistence;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A request for a snapshot in a file. All of its methods run on the data thread. */
public interface SnapshotOrder {
  /** How hard a snapshot is pressed onto the disk. */
  enum Syncs {
    /** The file is only passing through. */
    NEVER,
    AT_THE_END,
    /** Also on the way, so that no flood of dirty pages holds up other files. */
    THROUGHOUT;

    static Syncs lasting(boolean incremental) {
      return incremental ? THROUGHOUT : AT_THE_END;
    }
  }

  /**
   * Where a snapshot goes.
   *
   * @param file is deleted if the snapshot fails
   * @param finalName what the complete file is renamed to, if anything
   */
  record Target(Path file, Syncs syncs, @Nullable Path finalName, boolean isAofBase) {}

  /** Runs at the moment that the snapshot shows, between two commands. */
  Target begin() throws IOException;

  void succeeded(long fileBytes);

  void failed(String cause);

  /** It has been given up, because writers needed its memory. */
  default void starved(String cause) {
    failed(cause);
  }
}
