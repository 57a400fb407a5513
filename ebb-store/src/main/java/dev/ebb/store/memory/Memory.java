package dev.ebb.store.memory;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Slice;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Reads and writes off-heap memory by address. Values are little-endian, and no access may cross a
 * block's end.
 *
 * <pre>
 * address   bits 40..20    19..15         14..0
 *           block number   page in block  byte in page
 * </pre>
 *
 * Block 0 is never used, so that address 0 can mean "none".
 */
public final class Memory {
  /** The address of nothing. */
  public static final long NONE = 0;

  /** Addresses have this many bits, which reach 2 TB. */
  public static final int ADDRESS_BITS = 41;

  static final int BLOCK_BITS = 20;
  static final int BLOCK_BYTES = 1 << BLOCK_BITS;

  /** Spans a small record, or eight slots of a table. */
  private static final int PREFETCH_REACH = 56;

  private static final int PIECE_BYTES = 4096;
  private static final byte[] ZEROS = new byte[PIECE_BYTES];

  // A stale address meets this buffer and throws, where a freed one would crash the JVM.
  private final ByteBuffer unmapped = ByteBuffer.allocate(0);
  private static final int LINE_BYTES = 64;

  private final byte[] scratch = new byte[PIECE_BYTES];
  private ByteBuffer[] blocks = {unmapped};

  @SuppressWarnings("unused") // Written so that the compiler cannot drop the prefetching reads.
  private int prefetched;

  void map(int blockNumber, ByteBuffer buffer) {
    // An empty range at the very end of a block has an address in the next one.
    if (blockNumber + 1 >= blocks.length) {
      int oldLength = blocks.length;
      blocks = Arrays.copyOf(blocks, 2 * (blockNumber + 1));
      Arrays.fill(blocks, oldLength, blocks.length, unmapped);
    }
    blocks[blockNumber] = buffer.order(ByteOrder.LITTLE_ENDIAN);
  }

  void unmap(int blockNumber) {
    blocks[blockNumber] = unmapped;
  }

  /** The buffer that holds an address, for code that reads many words near it. */
  public ByteBuffer buffer(long address) {
    return blocks[(int) (address >>> BLOCK_BITS)];
  }

  /** Where an address lies in its {@link #buffer}. */
  public static int offset(long address) {
    return (int) address & (BLOCK_BYTES - 1);
  }

  public byte getByte(long address) {
    return buffer(address).get(offset(address));
  }

  public void putByte(long address, byte value) {
    buffer(address).put(offset(address), value);
  }

  public short getShort(long address) {
    return buffer(address).getShort(offset(address));
  }

  public void putShort(long address, short value) {
    buffer(address).putShort(offset(address), value);
  }

  public int getInt(long address) {
    return buffer(address).getInt(offset(address));
  }

  public void putInt(long address, int value) {
    buffer(address).putInt(offset(address), value);
  }

  public long getLong(long address) {
    return buffer(address).getLong(offset(address));
  }

  public void putLong(long address, long value) {
    buffer(address).putLong(offset(address), value);
  }

  /**
   * Has the processor cache the line at each address and the one after it. No read depends on
   * another, and the loop does nothing else, so that as many misses as possible overlap.
   */
  public void prefetch(Longs addresses) {
    int sum = 0;
    for (int i = 0; i < addresses.size(); i++) {
      long address = addresses.get(i);
      ByteBuffer buffer = buffer(address);
      int start = offset(address);
      sum += buffer.get(start) + buffer.get(Math.min(start + PREFETCH_REACH, BLOCK_BYTES - 1));
    }
    prefetched = sum;
  }

  /** As {@link #prefetch}, for only the line at each address. */
  public void prefetchStarts(Longs addresses) {
    int sum = 0;
    for (int i = 0; i < addresses.size(); i++) {
      sum += getByte(addresses.get(i));
    }
    prefetched = sum;
  }

  /** Has the processor cache the lines of a range, as far as they lie in its block. */
  public void prefetch(long address, int count) {
    ByteBuffer buffer = buffer(address);
    int sum = 0;
    for (int at = offset(address), end = Math.min(at + count, BLOCK_BYTES);
        at < end;
        at += LINE_BYTES) {
      sum += buffer.get(at);
    }
    prefetched = sum;
  }

  public void read(long address, byte[] target, int at, int count) {
    buffer(address).get(offset(address), target, at, count);
  }

  public void write(long address, byte[] source, int from, int count) {
    buffer(address).put(offset(address), source, from, count);
  }

  /** Writes {@code count} bytes of {@code source}, starting at {@code from}. */
  public void write(long address, Bytes source, int from, int count) {
    if (source instanceof Slice slice) {
      write(address, slice.array(), slice.offset() + from, count);
      return;
    }
    for (int done = 0; done < count; done += PIECE_BYTES) {
      int piece = Math.min(PIECE_BYTES, count - done);
      source.copyTo(from + done, scratch, 0, piece);
      write(address + done, scratch, 0, piece);
    }
  }

  /** Copies between two ranges, which may overlap. */
  public void copy(long from, long to, int count) {
    buffer(to).put(offset(to), buffer(from), offset(from), count);
  }

  public void zero(long address, int count) {
    for (int done = 0; done < count; done += PIECE_BYTES) {
      write(address + done, ZEROS, 0, Math.min(PIECE_BYTES, count - done));
    }
  }

  /** Whether the bytes at an address start with those of {@code slice}. */
  public boolean startsWith(long address, Slice slice) {
    ByteBuffer buffer = buffer(address);
    int start = offset(address);
    int lastWord = slice.length() - Long.BYTES;
    if (lastWord < 0) {
      for (int i = 0; i < slice.length(); i++) {
        if (buffer.get(start + i) != slice.byteAt(i)) {
          return false;
        }
      }
      return true;
    }
    for (int i = 0; i < lastWord; i += Long.BYTES) {
      if (buffer.getLong(start + i) != slice.longAt(i)) {
        return false;
      }
    }
    return buffer.getLong(start + lastWord) == slice.longAt(lastWord);
  }

  /** Compares {@code length} bytes at an address with a slice, as {@link Bytes#compare} does. */
  public int compare(long address, int length, Slice slice) {
    ByteBuffer buffer = buffer(address);
    int start = offset(address);
    int common = Math.min(length, slice.length());
    int at = 0;
    while (at + Long.BYTES <= common && buffer.getLong(start + at) == slice.longAt(at)) {
      at += Long.BYTES;
    }
    for (; at < common; at++) {
      int order = Byte.compareUnsigned(buffer.get(start + at), slice.byteAt(at));
      if (order != 0) {
        return order;
      }
    }
    return length - slice.length();
  }
}
