package dev.ebb.tracking;

import dev.ebb.change.Change;
import dev.ebb.change.ChangeSet;
import dev.ebb.client.Client;
import dev.ebb.client.Clients;
import dev.ebb.client.HeapBudget;
import dev.ebb.client.Output;
import dev.ebb.client.Tracker;
import dev.ebb.config.Config;
import dev.ebb.config.Directives;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.time.BackgroundJob;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Tells clients when a key that they may have cached is no longer valid. Whatever the table has no
 * room for is invalidated at once, so a cache is never left with a key that nobody follows.
 */
public final class Tracking implements BackgroundJob {
  /** A longer key is never copied to the heap. */
  static final int MAX_KEY_BYTES = 64 << 10;

  /** Stands for the server, or for several clients, as the author of a change. */
  static final long NO_AUTHOR = 0;

  /** After the limit has been lowered, each turn drops this many keys. */
  private static final int DROPS_PER_TURN = 100;

  private final Config config;
  private final Clients clients;
  private final Output output;
  private final long maxHeapBytes;
  private final Invalidations invalidations;
  private final Broadcasts broadcasts;
  private final Set<Client> trackers = new LinkedHashSet<>();
  private ReadKeys readKeys;
  private boolean inUse;

  public Tracking(
      Config config, Clients clients, Output output, HeapBudget budget, long maxHeapBytes) {
    this.config = config;
    this.clients = clients;
    this.output = output;
    this.maxHeapBytes = maxHeapBytes;
    this.invalidations = new Invalidations(clients, output);
    this.broadcasts = new Broadcasts(invalidations, budget);
    this.readKeys = new ReadKeys(clients);
  }

  /** Turns tracking on, or adds prefixes to it, and returns the client's settings. */
  public Tracker start(Client client, List<String> prefixes) {
    Tracker tracker = Objects.requireNonNullElseGet(client.session().tracker, Tracker::new);
    client.session().tracker = tracker;
    trackers.add(client);
    inUse = true;
    prefixes.forEach(prefix -> broadcasts.listen(client, tracker, prefix));
    return tracker;
  }

  public void stop(Client client) {
    Tracker tracker = client.session().tracker;
    if (tracker != null) {
      broadcasts.stopListening(client, tracker);
      client.session().tracker = null;
      trackers.remove(client);
      inUse = !trackers.isEmpty();
      if (!inUse) {
        readKeys = new ReadKeys(clients);
      }
    }
  }

  /** Notes that a tracking client has read a key. */
  public void remember(Client client, Bytes key) {
    if (key.length() > MAX_KEY_BYTES) {
      invalidations.send(client, List.of(key));
      return;
    }
    readKeys.add(key.toLatin1(), client.id());
    if (hasTooManyKeys()) {
      dropOldest();
    }
    while (readKeys.heapBytes() > maxHeapBytes) {
      dropOldest();
    }
  }

  public boolean readsChanges() {
    return inUse;
  }

  public void invalidate(ChangeSet changes) {
    if (!readsChanges()) {
      return;
    }
    Client served = output.served();
    long client = served == null ? NO_AUTHOR : served.id();
    for (Change change = changes.first(); change != null; change = changes.next()) {
      if (change.event().invalidatesReaders()) {
        invalidate(change.key(), change.author() == Change.Author.CLIENT ? client : NO_AUTHOR);
      }
    }
    if (changes.changedDatabases() != null) {
      readKeys = new ReadKeys(clients);
      trackers.forEach(invalidations::sendForAllKeys);
    }
  }

  private void invalidate(Bytes key, long author) {
    broadcasts.changed(key, author);
    if (readKeys.keyCount() > 0 && key.length() <= MAX_KEY_BYTES) {
      tellReaders(key.toLatin1(), author);
    }
  }

  private void tellReaders(String key, long author) {
    for (long id : readKeys.remove(key)) {
      Client reader = clients.find(id);
      if (reader != null && readsAndHears(reader, author)) {
        invalidations.send(reader, List.of(Bytes.ofLatin1(key)));
      }
    }
  }

  /** It may have stopped tracking, or turned to BCAST, since it read the key. */
  private static boolean readsAndHears(Client reader, long author) {
    Tracker tracker = reader.session().tracker;
    return tracker != null && tracker.mode != Tracker.Mode.BCAST && hearsOf(reader, author);
  }

  static boolean hearsOf(Client client, long author) {
    return client.id() != author || !Objects.requireNonNull(client.session().tracker).noLoop;
  }

  /** Runs at the end of each turn. */
  public void sendBroadcasts() {
    if (inUse) {
      broadcasts.send();
    }
  }

  /** Shrinks the table toward a lowered limit. */
  @Override
  public boolean runSlice(long budgetNanos) {
    if (!inUse) {
      return false;
    }
    for (int i = 0; i < DROPS_PER_TURN && hasTooManyKeys(); i++) {
      dropOldest();
    }
    return hasTooManyKeys();
  }

  private boolean hasTooManyKeys() {
    long maxKeys = config.get(Directives.TRACKING_TABLE_MAX_KEYS);
    return maxKeys > 0 && readKeys.keyCount() > maxKeys;
  }

  private void dropOldest() {
    tellReaders(readKeys.oldest(), NO_AUTHOR);
  }

  public int clientCount() {
    return trackers.size();
  }

  public int keyCount() {
    return readKeys.keyCount();
  }

  public long itemCount() {
    return readKeys.itemCount();
  }

  public int prefixCount() {
    return broadcasts.prefixCount();
  }
}
