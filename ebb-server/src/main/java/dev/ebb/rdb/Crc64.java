package dev.ebb.rdb;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** The checksum of the RDB format: CRC-64 with Jones's polynomial, reflected, starting from 0. */
public final class Crc64 {
  /** Reflected, so bit 63 is the coefficient of x^0. */
  private static final long POLYNOMIAL = 0x95AC9329AC4BC9B5L;

  private static final long X_TO_THE_8 = Long.MIN_VALUE >>> Byte.SIZE;
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** At {@code 256 * n + b}, the checksum of the byte b followed by n zeros. */
  private static final long[] TABLE = table();

  private Crc64() {}

  private static long[] table() {
    long[] table = new long[Long.BYTES * 256];
    for (int i = 0; i < table.length; i++) {
      table[i] = multiply(i < 256 ? i : table[i - 256], X_TO_THE_8);
    }
    return table;
  }

  /** The checksum of what gave {@code crc}, followed by these bytes. */
  public static long update(long crc, byte[] array, int offset, int length) {
    long sum = crc;
    int at = offset;
    int end = offset + length;
    for (; at <= end - Long.BYTES; at += Long.BYTES) {
      long word = sum ^ (long) LONGS.get(array, at);
      sum =
          (share(word, 0) ^ share(word, 1) ^ share(word, 2) ^ share(word, 3))
              ^ (share(word, 4) ^ share(word, 5) ^ share(word, 6) ^ share(word, 7));
    }
    for (; at < end; at++) {
      sum = TABLE[(int) (sum ^ array[at]) & 0xFF] ^ (sum >>> Byte.SIZE);
    }
    return sum;
  }

  private static long share(long word, int index) {
    return TABLE[256 * (7 - index) + ((int) (word >>> (Byte.SIZE * index)) & 0xFF)];
  }

  /**
   * The checksum of a message after its first bytes were replaced with as many others. A CRC is
   * linear, so the rest of the message counts only by its length.
   */
  public static long withStartReplaced(long crc, long totalBytes, byte[] was, byte[] now) {
    long change = update(0, was, 0, was.length) ^ update(0, now, 0, now.length);
    long shift = X_TO_THE_8;
    for (long rest = totalBytes - was.length; rest > 0; rest >>>= 1) {
      change = (rest & 1) == 0 ? change : multiply(change, shift);
      shift = multiply(shift, shift);
    }
    return crc ^ change;
  }

  /** The product of two polynomials, modulo the CRC's. */
  private static long multiply(long first, long second) {
    long product = 0;
    long term = first;
    for (long rest = second; rest != 0; rest <<= 1) {
      product ^= rest < 0 ? term : 0;
      term = (term >>> 1) ^ ((term & 1) == 0 ? 0 : POLYNOMIAL);
    }
    return product;
  }
}
