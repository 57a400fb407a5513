package dev.ebb.store.type;

/** What a key holds, as clients see it. In lower case, each name is the one that TYPE gives. */
public enum ValueType {
  STRING,
  LIST,
  SET,
  ZSET,
  HASH,
  STREAM
}
