package dev.ebb.resp;

import dev.ebb.store.bytes.Bytes;

/** One command as a client sent it. Its arguments are void once the command has run. */
public interface Request {
  /** The answer of {@link #knownHash} for an argument that has not been hashed. */
  long UNKNOWN_HASH = 0;

  /** The number of arguments, with the command's name as the first. */
  int count();

  Bytes argument(int index);

  /** An upper bound on the length of all arguments together. */
  long byteCount();

  /** The hash that was computed for a key when it was prefetched. */
  long knownHash(int index);
}
