package dev.ebb.dispatch;

import dev.ebb.text.Words;

/** The ACL categories. They are Redis's, even those in which Ebb has no command. */
public enum Category {
  KEYSPACE,
  READ,
  WRITE,
  SET,
  SORTEDSET,
  LIST,
  HASH,
  STRING,
  ARRAY,
  BITMAP,
  HYPERLOGLOG,
  GEO,
  STREAM,
  PUBSUB,
  ADMIN,
  FAST,
  SLOW,
  BLOCKING,
  DANGEROUS,
  CONNECTION,
  TRANSACTION,
  SCRIPTING;

  public String word() {
    return Words.lowerCase(this);
  }
}
