package dev.ebb.store.keyspace;

/** How a record holds its value. A record has room for sixteen kinds. */
enum Kind {
  /** The value's bytes are in the record. */
  INLINE_STRING(0, ValueType.STRING, false),
  /** The record holds the name of one of the {@code ChunkedStrings}. */
  CHUNKED_STRING(1, ValueType.STRING, true);

  private static final Kind[] BY_CODE = values();

  final int code;
  final ValueType type;

  /** Whether the value holds memory outside its record. */
  final boolean chunked;

  Kind(int code, ValueType type, boolean chunked) {
    this.code = code;
    this.type = type;
    this.chunked = chunked;
  }

  static Kind ofCode(int code) {
    return BY_CODE[code];
  }
}
