package dev.ebb.store.memory;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Memory that is reached through each block's buffer, as every JVM allows. */
final class BufferMemory extends Memory {
  private final ByteBuffer unmapped = ByteBuffer.allocate(0);
  private ByteBuffer[] blocks = {unmapped};

  @Override
  void map(int blockNumber, ByteBuffer buffer) {
    // An empty range at the very end of a block has an address in the next one.
    if (blockNumber + 1 >= blocks.length) {
      int oldLength = blocks.length;
      blocks = Arrays.copyOf(blocks, 2 * (blockNumber + 1));
      Arrays.fill(blocks, oldLength, blocks.length, unmapped);
    }
    blocks[blockNumber] = buffer.order(ByteOrder.LITTLE_ENDIAN);
  }

  @Override
  void unmap(int blockNumber) {
    blocks[blockNumber] = unmapped;
  }

  private ByteBuffer buffer(long address) {
    return blocks[blockOf(address)];
  }

  @Override
  public byte getByte(long address) {
    return buffer(address).get(offset(address));
  }

  @Override
  public void putByte(long address, byte value) {
    buffer(address).put(offset(address), value);
  }

  @Override
  public short getShort(long address) {
    return buffer(address).getShort(offset(address));
  }

  @Override
  public void putShort(long address, short value) {
    buffer(address).putShort(offset(address), value);
  }

  @Override
  public int getInt(long address) {
    return buffer(address).getInt(offset(address));
  }

  @Override
  public void putInt(long address, int value) {
    buffer(address).putInt(offset(address), value);
  }

  @Override
  public long getLong(long address) {
    return buffer(address).getLong(offset(address));
  }

  @Override
  public void putLong(long address, long value) {
    buffer(address).putLong(offset(address), value);
  }

  @Override
  public byte getByte(long base, int offset) {
    return buffer(base).get(offset(base) + offset);
  }

  @Override
  public long getLong(long base, int offset) {
    return buffer(base).getLong(offset(base) + offset);
  }

  @Override
  public void read(long address, byte[] target, int at, int count) {
    buffer(address).get(offset(address), target, at, count);
  }

  @Override
  public void write(long address, byte[] source, int from, int count) {
    buffer(address).put(offset(address), source, from, count);
  }

  @Override
  public void copy(long from, long to, int count) {
    buffer(to).put(offset(to), buffer(from), offset(from), count);
  }
}
