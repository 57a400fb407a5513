package dev.ebb.command;

/** The ACL categories. In lower case and after an {@code @}, each name is Redis's. */
public enum Category {
  KEYSPACE,
  READ,
  WRITE,
  STRING,
  PUBSUB,
  ADMIN,
  FAST,
  SLOW,
  BLOCKING,
  DANGEROUS,
  CONNECTION,
  TRANSACTION
}
