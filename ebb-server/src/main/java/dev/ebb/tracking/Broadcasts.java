package dev.ebb.tracking;

import dev.ebb.client.Client;
import dev.ebb.client.HeapBudget;
import dev.ebb.client.Tracker;
import dev.ebb.store.bytes.Bytes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** BCAST mode. The keys that change under a prefix in one turn leave as one message. */
final class Broadcasts {
  /** With this much collected on the heap, the messages leave before the turn ends. */
  private static final int MAX_PENDING_BYTES = 256 << 10;

  private static final int OVERHEAD_BYTES = 100;

  private static final class Prefix {
    final Bytes text;
    final Set<Client> listeners = new LinkedHashSet<>();

    /** Each changed key, and the id of the one client that changed it. */
    final Map<String, Long> authors = new LinkedHashMap<>();

    Prefix(String text) {
      this.text = Bytes.ofLatin1(text);
    }

    boolean covers(Bytes key) {
      return key.length() >= text.length() && key.range(0, text.length()).contentEquals(text);
    }
  }

  private final Invalidations invalidations;
  private final HeapBudget budget;
  private final Map<String, Prefix> prefixes = new LinkedHashMap<>();
  private final List<Prefix> pending = new ArrayList<>();
  private long pendingBytes;

  Broadcasts(Invalidations invalidations, HeapBudget budget) {
    this.invalidations = invalidations;
    this.budget = budget;
  }

  void listen(Client client, Tracker tracker, String prefix) {
    if (tracker.prefixes.add(prefix)) {
      prefixes.computeIfAbsent(prefix, Prefix::new).listeners.add(client);
      budget.charge(prefix);
    }
  }

  void stopListening(Client client, Tracker tracker) {
    for (String text : tracker.prefixes) {
      prefixes.computeIfPresent(
          text,
          (unused, prefix) ->
              prefix.listeners.remove(client) && prefix.listeners.isEmpty() ? null : prefix);
      budget.refund(text);
    }
  }

  void changed(Bytes key, long author) {
    for (Prefix prefix : prefixes.values()) {
      if (prefix.covers(key)) {
        collect(prefix, key, author);
      }
    }
  }

  private void collect(Prefix prefix, Bytes key, long author) {
    if (key.length() > Tracking.MAX_KEY_BYTES) {
      prefix.listeners.stream()
          .filter(listener -> Tracking.hearsOf(listener, author))
          .forEach(listener -> invalidations.send(listener, List.of(key)));
      return;
    }
    if (prefix.authors.isEmpty()) {
      pending.add(prefix);
    }
    prefix.authors.merge(
        key.toLatin1(), author, (first, next) -> first.equals(next) ? first : Tracking.NO_AUTHOR);
    pendingBytes += OVERHEAD_BYTES + key.length();
    if (pendingBytes > MAX_PENDING_BYTES) {
      send();
    }
  }

  void send() {
    for (Prefix prefix : pending) {
      prefix.listeners.forEach(listener -> send(prefix, listener));
      prefix.authors.clear();
    }
    pending.clear();
    pendingBytes = 0;
  }

  private void send(Prefix prefix, Client listener) {
    List<? extends Bytes> keys =
        prefix.authors.entrySet().stream()
            .filter(change -> Tracking.hearsOf(listener, change.getValue()))
            .map(change -> Bytes.ofLatin1(change.getKey()))
            .toList();
    if (!keys.isEmpty()) {
      invalidations.send(listener, keys);
    }
  }

  int prefixCount() {
    return prefixes.size();
  }
}
