package dev.ebb.insight;

import org.jspecify.annotations.Nullable;

/**
 * What took a key away, and when.
 *
 * @param means the eviction policy, or the command; null for expiry
 * @param author the client that sent the command
 */
public record Removal(
    Reason reason, long atMillis, @Nullable String means, @Nullable Author author) {

  /** In lower case and with hyphens, each name is the one that users see. */
  public enum Reason {
    EXPIRED,
    /** The last field of a hash expired. */
    FIELDS_EXPIRED,
    EVICTED,
    /** A command deleted the key, or took its last element. */
    DELETED,
    RENAMED,
    MOVED,
    FLUSHED,
    SWAPPED,
    /**
     * A database was flushed that had too many keys to note, so the key may not have been there.
     */
    FLUSHED_IF_PRESENT,
    SWAPPED_IF_PRESENT,
    /** A replica was told to delete the key, and not why. */
    REMOVED_BY_PRIMARY
  }

  /** The address and the name are empty if they are not known. */
  public record Author(long id, String address, String name) {}
}
