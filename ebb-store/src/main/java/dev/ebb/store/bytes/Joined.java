package dev.ebb.store.bytes;

/** Two byte strings as one, without a copy of either, which may be huge. */
public record Joined(Bytes head, Bytes tail) implements Bytes {
  public static Joined of(String head, Bytes tail) {
    return new Joined(Bytes.ofLatin1(head), tail);
  }

  public Joined then(String separator, Bytes more) {
    return new Joined(this, of(separator, more));
  }

  @Override
  public int length() {
    return head.length() + tail.length();
  }

  @Override
  public byte byteAt(int index) {
    return index < head.length() ? head.byteAt(index) : tail.byteAt(index - head.length());
  }

  @Override
  public void copyTo(int from, byte[] target, int at, int count) {
    int ofHead = Math.min(count, Math.max(0, head.length() - from));
    if (ofHead > 0) {
      head.copyTo(from, target, at, ofHead);
    }
    if (count > ofHead) {
      tail.copyTo(from + ofHead - head.length(), target, at + ofHead, count - ofHead);
    }
  }
}
