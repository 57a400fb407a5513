package dev.ebb.store.keyspace;

/** What a key holds, as clients see it. */
public enum ValueType {
  STRING
}
