package dev.ebb.pubsub;

import dev.ebb.config.EventClass;
import java.util.Locale;

/** What can happen to a key. In lower case, each name is the one that subscribers get. */
public enum KeyEvent {
  SET(EventClass.STRING),
  SETRANGE(EventClass.STRING),
  SETBIT(EventClass.STRING),
  APPEND(EventClass.STRING),
  INCRBY(EventClass.STRING),
  INCRBYFLOAT(EventClass.STRING),
  LPUSH(EventClass.LIST),
  RPUSH(EventClass.LIST),
  LPOP(EventClass.LIST),
  RPOP(EventClass.LIST),
  LINSERT(EventClass.LIST),
  LSET(EventClass.LIST),
  LREM(EventClass.LIST),
  LTRIM(EventClass.LIST),
  SORTSTORE(EventClass.LIST),
  SADD(EventClass.SET),
  SREM(EventClass.SET),
  SPOP(EventClass.SET),
  SINTERSTORE(EventClass.SET),
  SUNIONSTORE(EventClass.SET),
  SDIFFSTORE(EventClass.SET),
  HSET(EventClass.HASH),
  HDEL(EventClass.HASH),
  HINCRBY(EventClass.HASH),
  HINCRBYFLOAT(EventClass.HASH),
  HEXPIRE(EventClass.HASH),
  HPERSIST(EventClass.HASH),
  HEXPIRED(EventClass.HASH),
  ZADD(EventClass.ZSET),
  ZINCR(EventClass.ZSET),
  ZREM(EventClass.ZSET),
  ZPOPMIN(EventClass.ZSET),
  ZPOPMAX(EventClass.ZSET),
  ZREMRANGEBYRANK(EventClass.ZSET),
  ZREMRANGEBYSCORE(EventClass.ZSET),
  ZREMRANGEBYLEX(EventClass.ZSET),
  ZRANGESTORE(EventClass.ZSET),
  ZINTERSTORE(EventClass.ZSET),
  ZUNIONSTORE(EventClass.ZSET),
  ZDIFFSTORE(EventClass.ZSET),
  XADD(EventClass.STREAM),
  XTRIM(EventClass.STREAM),
  XDEL(EventClass.STREAM),
  XSETID(EventClass.STREAM),
  XGROUP_CREATE(EventClass.STREAM),
  XGROUP_SETID(EventClass.STREAM),
  XGROUP_DESTROY(EventClass.STREAM),
  XGROUP_CREATECONSUMER(EventClass.STREAM),
  XGROUP_DELCONSUMER(EventClass.STREAM),
  DEL(EventClass.GENERIC),
  EXPIRE(EventClass.GENERIC),
  PERSIST(EventClass.GENERIC),
  RENAME_FROM(EventClass.GENERIC),
  RENAME_TO(EventClass.GENERIC),
  MOVE_FROM(EventClass.GENERIC),
  MOVE_TO(EventClass.GENERIC),
  COPY_TO(EventClass.GENERIC),
  RESTORE(EventClass.GENERIC),
  EXPIRED(EventClass.EXPIRED),
  EVICTED(EventClass.EVICTED),
  KEYMISS(EventClass.KEY_MISS),
  NEW(EventClass.NEW),
  OVERWRITTEN(EventClass.OVERWRITTEN),
  TYPE_CHANGED(EventClass.TYPE_CHANGED);

  final EventClass eventClass;
  final String wireName = name().toLowerCase(Locale.ROOT).replace("xgroup_", "xgroup-");

  KeyEvent(EventClass eventClass) {
    this.eventClass = eventClass;
  }
}
