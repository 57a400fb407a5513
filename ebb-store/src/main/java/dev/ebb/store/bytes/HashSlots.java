package dev.ebb.store.bytes;

/**
 * Redis Cluster's slot of a key: the CRC-16/XMODEM of its name, or of what stands between its first
 * pair of braces if anything does, modulo 16,384.
 */
public final class HashSlots {
  public static final int BITS = 14;
  public static final int COUNT = 1 << BITS;

  private static final int POLYNOMIAL = 0x1021;
  private static final long ONES = 0x0101010101010101L;

  /** At {@code 256 * n + b}, the checksum of the byte b followed by n zeros. */
  private static final char[] CHECKSUMS = checksums();

  private HashSlots() {}

  private static char[] checksums() {
    char[] table = new char[256 * Long.BYTES];
    for (int value = 0; value < 256; value++) {
      int crc = value << 8;
      for (int bit = 1; bit <= Long.SIZE; bit++) {
        crc = (crc << 1 ^ ((crc & 0x8000) == 0 ? 0 : POLYNOMIAL)) & 0xFFFF;
        if (bit % Byte.SIZE == 0) {
          table[256 * (bit / Byte.SIZE - 1) + value] = (char) crc;
        }
      }
    }
    return table;
  }

  public static int of(Bytes key) {
    if (!(key instanceof Slice slice)) {
      return ofAny(key);
    }
    // Most keys have no brace, and are summed eight bytes at a time while that is being found out.
    int crc = 0;
    int at = 0;
    for (; at + Long.BYTES <= slice.length(); at += Long.BYTES) {
      long word = slice.longAt(at);
      if (hasBrace(word)) {
        return ofAny(key);
      }
      crc = afterWord(crc, word);
    }
    return at == slice.length() ? crc % COUNT : afterTail(crc, slice, at);
  }

  private static int afterTail(int crc, Slice key, int from) {
    return indexOf(key, '{', from) < key.length()
        ? ofAny(key)
        : afterBytes(crc, key, from, key.length()) % COUNT;
  }

  private static int ofAny(Bytes key) {
    int open = indexOf(key, '{', 0);
    int close = indexOf(key, '}', open + 1);
    return (isTag(key, open, close)
            ? afterBytes(0, key, open + 1, close)
            : afterBytes(0, key, 0, key.length()))
        % COUNT;
  }

  public static boolean isTagged(Bytes key) {
    int open = indexOf(key, '{', 0);
    return isTag(key, open, indexOf(key, '}', open + 1));
  }

  private static boolean isTag(Bytes key, int open, int close) {
    return close < key.length() && close > open + 1;
  }

  private static boolean hasBrace(long word) {
    long others = word ^ '{' * ONES;
    return ((others - ONES) & ~others & ONES << 7) != 0;
  }

  private static int indexOf(Bytes key, char wanted, int from) {
    int at = from;
    while (at < key.length() && key.byteAt(at) != wanted) {
      at++;
    }
    return at;
  }

  private static int afterWord(int crc, long littleEndian) {
    long word = littleEndian ^ Character.reverseBytes((char) crc);
    return sumOfHalf((int) word, 4) ^ sumOfHalf((int) (word >>> Integer.SIZE), 0);
  }

  /** Of four bytes, which so many more follow. */
  private static int sumOfHalf(int littleEndian, int following) {
    int base = 256 * following;
    return CHECKSUMS[base + 3 * 256 + (littleEndian & 0xFF)]
        ^ CHECKSUMS[base + 2 * 256 + (littleEndian >>> 8 & 0xFF)]
        ^ CHECKSUMS[base + 256 + (littleEndian >>> 16 & 0xFF)]
        ^ CHECKSUMS[base + (littleEndian >>> 24)];
  }

  private static int afterBytes(int start, Bytes key, int from, int to) {
    int crc = start;
    for (int i = from; i < to; i++) {
      crc = (crc << 8 & 0xFFFF) ^ CHECKSUMS[(crc >>> 8 ^ key.byteAt(i)) & 0xFF];
    }
    return crc;
  }

  /** The slot in the hash of a cluster node's key. */
  public static int inHash(long hash) {
    return (int) (hash >>> (Long.SIZE - BITS));
  }

  /** The lowest hash of a slot's keys. */
  public static long firstHash(int slot) {
    return (long) slot << (Long.SIZE - BITS);
  }

  /** The least number that, as a hash tag, puts a key into a slot. */
  public static String tagOf(int slot) {
    int number = 0;
    while (of(Bytes.ofLatin1(Integer.toString(number))) != slot) {
      number++;
    }
    return Integer.toString(number);
  }
}
