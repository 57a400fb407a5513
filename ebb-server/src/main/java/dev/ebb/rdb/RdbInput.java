package dev.ebb.rdb;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ReadableByteChannel;

/** Decodes the numbers of {@link RdbFormat} from a blocking channel, and keeps its checksum. */
final class RdbInput {
  private static final int BUFFER_BYTES = 64 << 10;

  private final ReadableByteChannel channel;
  private final long totalBytes;
  private final byte[] array;
  private final ByteBuffer buffer;
  private long offsetOfArray;
  private int position;
  private int limit;
  private boolean keepsChecksum = true;
  private long checksumBeforeArray;
  private long otherWork;

  /** The channel is read ahead, but never beyond {@code totalBytes}. */
  RdbInput(ReadableByteChannel channel, long totalBytes) {
    this.channel = channel;
    this.totalBytes = totalBytes;
    this.array = new byte[(int) Math.min(BUFFER_BYTES, totalBytes)];
    this.buffer = ByteBuffer.wrap(array).order(ByteOrder.LITTLE_ENDIAN);
  }

  long offset() {
    return offsetOfArray + position;
  }

  long remaining() {
    return totalBytes - offset();
  }

  /** A measure of the effort so far: the bytes that were read, and what {@link #spend} added. */
  long work() {
    return offset() + otherWork;
  }

  void spend(int work) {
    otherWork += work;
  }

  void ignoreChecksum() {
    keepsChecksum = false;
  }

  /** Reads a checksum, which must be that of all before it, or 0. */
  void verifyChecksum() throws IOException {
    long actual = Crc64.update(checksumBeforeArray, array, 0, position);
    long stated = int64();
    if (keepsChecksum && stated != 0 && stated != actual) {
      throw fault("the checksum is %016x, but the data gives %016x".formatted(stated, actual));
    }
  }

  RdbException fault(String cause) {
    return new RdbException(offset(), cause);
  }

  int uint8() throws IOException {
    return Byte.toUnsignedInt(array[take(1)]);
  }

  short int16() throws IOException {
    return buffer.getShort(take(Short.BYTES));
  }

  int int32() throws IOException {
    return buffer.getInt(take(Integer.BYTES));
  }

  long int64() throws IOException {
    return buffer.getLong(take(Long.BYTES));
  }

  /** Any unsigned number. */
  long length() throws IOException {
    return lengthAfter(uint8());
  }

  long lengthAfter(int first) throws IOException {
    if (first < RdbFormat.LENGTH_14_BITS) {
      return first;
    }
    if (first < RdbFormat.LENGTH_32_BITS) {
      return (long) (first - RdbFormat.LENGTH_14_BITS) << Byte.SIZE | uint8();
    }
    return switch (first) {
      case RdbFormat.LENGTH_32_BITS -> Integer.toUnsignedLong(Integer.reverseBytes(int32()));
      case RdbFormat.LENGTH_64_BITS -> Long.reverseBytes(int64());
      default -> throw fault("no length starts with the byte " + first);
    };
  }

  /** The number of things that follow, each of which takes at least a byte. */
  long count() throws IOException {
    return withinInput(length());
  }

  long withinInput(long length) throws RdbException {
    if (Long.compareUnsigned(length, remaining()) > 0) {
      throw fault(
          "a length of %s reaches beyond the end, which is %d bytes on"
              .formatted(Long.toUnsignedString(length), remaining()));
    }
    return length;
  }

  void read(byte[] target, int at, int count) throws IOException {
    for (int done = 0; done < count; ) {
      if (position == limit) {
        fill(1);
      }
      int piece = Math.min(count - done, limit - position);
      System.arraycopy(array, position, target, at + done, piece);
      position += piece;
      done += piece;
    }
  }

  private int take(int bytes) throws IOException {
    if (limit - position < bytes) {
      fill(bytes);
    }
    position += bytes;
    return position - bytes;
  }

  private void fill(int neededBytes) throws IOException {
    if (neededBytes > remaining()) {
      throw fault("the data ends too early");
    }
    if (keepsChecksum) {
      checksumBeforeArray = Crc64.update(checksumBeforeArray, array, 0, position);
    }
    System.arraycopy(array, position, array, 0, limit - position);
    offsetOfArray += position;
    limit -= position;
    position = 0;
    buffer.limit((int) Math.min(array.length, remaining())).position(limit);
    while (limit < neededBytes) {
      if (channel.read(buffer) < 0) {
        throw fault("the data ends too early");
      }
      limit = buffer.position();
    }
  }
}
