package dev.ebb.pubsub;

import dev.ebb.config.EventClass;
import java.util.Locale;

/** What can happen to a key. In lower case, each name is the one that subscribers get. */
public enum KeyEvent {
  SET(EventClass.STRING),
  SETRANGE(EventClass.STRING),
  APPEND(EventClass.STRING),
  INCRBY(EventClass.STRING),
  INCRBYFLOAT(EventClass.STRING),
  DEL(EventClass.GENERIC),
  EXPIRE(EventClass.GENERIC),
  PERSIST(EventClass.GENERIC),
  RENAME_FROM(EventClass.GENERIC),
  RENAME_TO(EventClass.GENERIC),
  MOVE_FROM(EventClass.GENERIC),
  MOVE_TO(EventClass.GENERIC),
  COPY_TO(EventClass.GENERIC),
  EXPIRED(EventClass.EXPIRED),
  EVICTED(EventClass.EVICTED),
  KEYMISS(EventClass.KEY_MISS),
  NEW(EventClass.NEW),
  OVERWRITTEN(EventClass.OVERWRITTEN);

  final EventClass eventClass;
  final String wireName = name().toLowerCase(Locale.ROOT);

  KeyEvent(EventClass eventClass) {
    this.eventClass = eventClass;
  }
}
