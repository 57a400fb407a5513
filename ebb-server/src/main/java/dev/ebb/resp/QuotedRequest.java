package dev.ebb.resp;

import dev.ebb.store.bytes.Bytes;

/** A request that another one asks about, in its arguments from {@code start} on. */
public record QuotedRequest(Request whole, int start) implements Request {
  @Override
  public int count() {
    return whole.count() - start;
  }

  @Override
  public Bytes argument(int index) {
    return whole.argument(start + index);
  }

  @Override
  public long byteCount() {
    return whole.byteCount();
  }

  @Override
  public long knownHash(int index) {
    return UNKNOWN_HASH;
  }
}
