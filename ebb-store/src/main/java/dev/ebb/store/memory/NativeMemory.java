package dev.ebb.store.memory;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.Set;

/**
 * Memory that is reached by native address. It takes fewer instructions than a buffer, and less of
 * the compiler's time. Blocks and ranges are checked as a buffer would check them; only a single
 * word that straddles a block's end is not.
 */
final class NativeMemory extends Memory {

  private static final long UNMAPPED = 0;

  /** These are little-endian, and read words at any address. */
  private static final Set<String> PROCESSORS = Set.of("amd64", "x86_64", "aarch64");

  private long[] starts = {UNMAPPED};

  /** From Java 24 on, the JVM warns of this access unless it is told to allow it. */
  static boolean isAllowed() {
    String usual = Runtime.version().feature() < 24 ? "allow" : "warn";
    return PROCESSORS.contains(System.getProperty("os.arch"))
        && System.getProperty("sun.misc.unsafe.memory.access", usual).equals("allow");
  }

  @Override
  void map(int blockNumber, ByteBuffer buffer) {
    if (blockNumber >= starts.length) {
      starts = Arrays.copyOf(starts, 2 * blockNumber);
    }
    starts[blockNumber] = Native.addressOf(buffer);
  }

  @Override
  void unmap(int blockNumber) {
    starts[blockNumber] = UNMAPPED;
  }

  private long locate(long address) {
    long start = starts[blockOf(address)];
    if (start == UNMAPPED) {
      throw new IndexOutOfBoundsException(address);
    }
    return start + offset(address);
  }

  private long locate(long address, int count) {
    Objects.checkFromIndexSize(offset(address), count, BLOCK_BYTES);
    return locate(address);
  }

  private static long locate(byte[] array, int at, int count) {
    return Native.FIRST_BYTE_OF_ARRAY + Objects.checkFromIndexSize(at, count, array.length);
  }

  @Override
  public byte getByte(long address) {
    return Native.getByte(locate(address));
  }

  @Override
  public void putByte(long address, byte value) {
    Native.putByte(locate(address), value);
  }

  @Override
  public short getShort(long address) {
    return Native.getShort(locate(address));
  }

  @Override
  public void putShort(long address, short value) {
    Native.putShort(locate(address), value);
  }

  @Override
  public int getInt(long address) {
    return Native.getInt(locate(address));
  }

  @Override
  public void putInt(long address, int value) {
    Native.putInt(locate(address), value);
  }

  @Override
  public long getLong(long address) {
    return Native.getLong(locate(address));
  }

  @Override
  public void putLong(long address, long value) {
    Native.putLong(locate(address), value);
  }

  @Override
  public byte getByte(long base, int offset) {
    return Native.getByte(locateNear(base, offset));
  }

  @Override
  public long getLong(long base, int offset) {
    return Native.getLong(locateNear(base, offset));
  }

  private long locateNear(long base, int offset) {
    return locate(base) + Objects.checkIndex(offset, BLOCK_BYTES - offset(base));
  }

  // An empty range at the very end of a block has an address in the next one, which may be absent.

  @Override
  public void read(long address, byte[] target, int at, int count) {
    if (count != 0) {
      Native.copy(null, locate(address, count), target, locate(target, at, count), count);
    }
  }

  @Override
  public void write(long address, byte[] source, int from, int count) {
    if (count != 0) {
      Native.copy(source, locate(source, from, count), null, locate(address, count), count);
    }
  }

  @Override
  public void copy(long from, long to, int count) {
    if (count != 0) {
      Native.copy(null, locate(from, count), null, locate(to, count), count);
    }
  }
}
