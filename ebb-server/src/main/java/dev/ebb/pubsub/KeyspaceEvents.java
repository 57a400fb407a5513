package dev.ebb.pubsub;

import dev.ebb.client.Client;
import dev.ebb.config.Config;
import dev.ebb.config.Directives;
import dev.ebb.config.EventClass;
import dev.ebb.store.bytes.Bytes;
import java.util.Set;
import java.util.function.Consumer;

/** Publishes the keyspace notifications that {@code notify-keyspace-events} asks for. */
public final class KeyspaceEvents {
  private final Config config;
  private final PubSub pubSub;
  private final ExpiryPacer pacer;

  public KeyspaceEvents(Config config, PubSub pubSub, ExpiryPacer pacer) {
    this.config = config;
    this.pubSub = pubSub;
    this.pacer = pacer;
  }

  /** Whether any event could reach anybody. */
  private boolean areHeard() {
    return pubSub.hasSubscribers() && !config.get(Directives.NOTIFY_KEYSPACE_EVENTS).isEmpty();
  }

  public void publish(KeyEvent event, int database, Bytes key) {
    if (areHeard()) {
      publishToListeners(event, database, key);
    }
  }

  private void publishToListeners(KeyEvent event, int database, Bytes key) {
    Set<EventClass> wanted = config.get(Directives.NOTIFY_KEYSPACE_EVENTS);
    if (!wanted.contains(event.eventClass)) {
      return;
    }
    boolean isExpiry = event == KeyEvent.EXPIRED || event == KeyEvent.HEXPIRED;
    Consumer<Client> afterDelivery = isExpiry ? pacer::watch : recipient -> {};
    if (wanted.contains(EventClass.KEYSPACE)) {
      Bytes channel = new Joined(Bytes.ofLatin1("__keyspace@" + database + "__:"), key);
      pubSub.publish(channel, Bytes.ofLatin1(event.wireName), afterDelivery);
    }
    if (wanted.contains(EventClass.KEYEVENT)) {
      Bytes channel = Bytes.ofLatin1("__keyevent@" + database + "__:" + event.wireName);
      pubSub.publish(channel, key, afterDelivery);
    }
  }

  /** A channel's name, without a copy of the key, which may be huge. */
  private record Joined(Bytes prefix, Bytes key) implements Bytes {
    @Override
    public int length() {
      return prefix.length() + key.length();
    }

    @Override
    public byte byteAt(int index) {
      return index < prefix.length() ? prefix.byteAt(index) : key.byteAt(index - prefix.length());
    }

    @Override
    public void copyTo(int from, byte[] target, int at, int count) {
      int ofPrefix = Math.min(count, Math.max(0, prefix.length() - from));
      if (ofPrefix > 0) {
        prefix.copyTo(from, target, at, ofPrefix);
      }
      if (count > ofPrefix) {
        key.copyTo(from + ofPrefix - prefix.length(), target, at + ofPrefix, count - ofPrefix);
      }
    }
  }
}
