package dev.ebb.cluster;

import dev.ebb.store.bytes.Bytes;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the cluster needs of the server that it runs in. */
public interface Host {
  /** The ports that it listens on. */
  Node.Address ports();

  /** Becomes the replica of this primary, or with null a primary, unless it is so already. */
  void follow(Node.@Nullable Address primary);

  /** How much of its shard's history it has, or 0 if its data is not that shard's. */
  long offset();

  /** Whether its data is whole, so that it may become a primary at all. */
  boolean isFit();

  /** How long a replica has not heard from its primary; {@link Long#MAX_VALUE} if it never did. */
  long primarySilenceMillis();

  void holdWrites(boolean held);

  /** Some slot has another owner, or the cluster has gone down. */
  void routesChanged();

  /**
   * Another node has taken a slot of this shard's. Its keys go if this is, or becomes, a primary.
   */
  void dropSlot(int slot);

  void deliver(Bytes channel, Bytes message, boolean isForShard);

  /** Replaces {@code nodes.conf}, and then tells the data thread whether that has lasted. */
  void save(String text, Consumer<Boolean> whenDone);
}
