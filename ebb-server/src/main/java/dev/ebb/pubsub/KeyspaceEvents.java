package dev.ebb.pubsub;

import dev.ebb.change.Change;
import dev.ebb.change.ChangeSet;
import dev.ebb.change.KeyEvent;
import dev.ebb.config.Config;
import dev.ebb.config.Directives;
import dev.ebb.config.EventClass;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Joined;
import dev.ebb.store.memory.Chunks;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Publishes the keyspace notifications that {@code notify-keyspace-events} asks for. */
public final class KeyspaceEvents {
  private static final List<EventClass> SUBKEY_CHANNELS =
      List.of(
          EventClass.SUBKEYSPACE,
          EventClass.SUBKEYEVENT,
          EventClass.SUBKEYSPACE_ITEM,
          EventClass.SUBKEYSPACE_EVENT);

  private final Config config;
  private final PubSub pubSub;
  private final ExpiryPacer pacer;
  private final Subkeys elements;

  public KeyspaceEvents(Config config, PubSub pubSub, ExpiryPacer pacer, Chunks buffers) {
    this.config = config;
    this.pubSub = pubSub;
    this.pacer = pacer;
    this.elements = new Subkeys(buffers);
  }

  private Set<EventClass> wanted() {
    return config.get(Directives.NOTIFY_KEYSPACE_EVENTS);
  }

  /** Whether the names of changed fields or members could reach anybody. */
  public boolean namesElements() {
    return pubSub.hasSubscribers()
        && (wanted().contains(EventClass.HASH) || wanted().contains(EventClass.SET))
        && !Collections.disjoint(wanted(), SUBKEY_CHANNELS);
  }

  /** Whether an event could reach anybody. */
  public boolean wants(KeyEvent event) {
    return pubSub.hasSubscribers()
        && event.eventClass != null
        && wanted().contains(event.eventClass);
  }

  public boolean readsChanges() {
    return pubSub.hasSubscribers() && !wanted().isEmpty();
  }

  public void publish(ChangeSet changes) {
    if (!readsChanges()) {
      return;
    }
    try {
      for (Change change = changes.first(); change != null; change = changes.next()) {
        KeyEvent event = change.event();
        if (event == KeyEvent.ELEMENT) {
          elements.add(change.element());
        } else if (wants(event)) {
          publish(event, change.database(), change.key());
        }
        if (hasElements(event)) {
          elements.clear();
        }
      }
    } finally {
      elements.clear();
    }
  }

  private void publish(KeyEvent event, int database, Bytes key) {
    String scope = "@" + database + "__:";
    if (wanted().contains(EventClass.KEYSPACE)) {
      send(event, Joined.of("__keyspace" + scope, key), Bytes.ofLatin1(event.wireName));
    }
    if (wanted().contains(EventClass.KEYEVENT)) {
      send(event, Bytes.ofLatin1("__keyevent" + scope + event.wireName), key);
    }
    if (hasElements(event) && !elements.isEmpty()) {
      publishElements(event, scope, key);
    }
  }

  private static boolean hasElements(KeyEvent event) {
    return event.eventClass == EventClass.HASH || event.eventClass == EventClass.SET;
  }

  private void publishElements(KeyEvent event, String scope, Bytes key) {
    String name = event.wireName;
    if (wanted().contains(EventClass.SUBKEYSPACE)) {
      send(event, Joined.of("__subkeyspace" + scope, key), Joined.of(name + "|", elements.all()));
    }
    if (wanted().contains(EventClass.SUBKEYEVENT)) {
      Bytes message = Joined.of(key.length() + ":", key).then("|", elements.all());
      send(event, Bytes.ofLatin1("__subkeyevent" + scope + name), message);
    }
    // A line feed parts the key from the element, so a key that has one gets no such message.
    if (wanted().contains(EventClass.SUBKEYSPACE_ITEM)
        && IntStream.range(0, key.length()).noneMatch(i -> key.byteAt(i) == '\n')) {
      Joined ofKey = Joined.of("__subkeyspaceitem" + scope, key);
      elements.forEach(element -> send(event, ofKey.then("\n", element), Bytes.ofLatin1(name)));
    }
    if (wanted().contains(EventClass.SUBKEYSPACE_EVENT)) {
      send(event, Joined.of("__subkeyspaceevent" + scope + name + "|", key), elements.all());
    }
  }

  private void send(KeyEvent event, Bytes channel, Bytes message) {
    boolean isExpiry = event == KeyEvent.EXPIRED || event.isElementExpiry();
    pubSub.publish(channel, message, isExpiry ? pacer::watch : recipient -> {});
  }
}
