package dev.ebb.lua.value;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** An immutable string of bytes. Java strings stand for it with one character for each byte. */
public final class LuaString extends LuaObject implements Comparable<LuaString> {
  public static final int MAX_BYTES = 512 << 20;
  public static final LuaString EMPTY = of("");

  private static final int OVERHEAD_BYTES = 44;

  /** Secret, so that data cannot be made to collide. No order that a script sees depends on it. */
  private static final long SEED = new SplittableRandom().nextLong();

  private final byte[] bytes;
  private int hash;

  /** Takes the array over. */
  public LuaString(byte[] bytes) {
    this.bytes = bytes;
  }

  public static LuaString of(String latin1) {
    return new LuaString(latin1.getBytes(ISO_8859_1));
  }

  /** The array for a new string, within the limits. */
  public static byte[] allocate(long length, Meter meter) {
    checkLength(length);
    meter.charge(OVERHEAD_BYTES + length);
    return new byte[(int) length];
  }

  public static LuaString copyOf(byte[] source, int from, int to, Meter meter) {
    meter.charge((long) OVERHEAD_BYTES + to - from);
    return new LuaString(Arrays.copyOfRange(source, from, to));
  }

  static void checkLength(long length) {
    if (length > MAX_BYTES) {
      throw LuaError.withValue(of("not enough memory: a string may have " + MAX_BYTES + " bytes"));
    }
  }

  static int mix(long bits) {
    long mixed = (bits ^ SEED) * 0x9E3779B97F4A7C15L;
    return (int) (((mixed ^ (mixed >>> 32)) * 0x9E3779B97F4A7C15L) >>> 32);
  }

  /** The string's own array, which must not be changed. */
  public byte[] bytes() {
    return bytes;
  }

  public int length() {
    return bytes.length;
  }

  /** The byte, from 0 to 255. */
  public int at(int index) {
    return bytes[index] & 0xFF;
  }

  /** The length up to the first zero byte, where those parts of Lua that use C strings stop. */
  public int lengthToZero() {
    return lengthToZero(bytes.length);
  }

  /** Looks at no more than {@code most} bytes. */
  public int lengthToZero(int most) {
    int length = 0;
    while (length < Math.min(most, bytes.length) && bytes[length] != 0) {
      length++;
    }
    return length;
  }

  public LuaString substring(int from, int to, Meter meter) {
    return to - from == bytes.length ? this : copyOf(bytes, from, to, meter);
  }

  @Override
  public String typeName() {
    return "string";
  }

  @Override
  protected long measure(Census census) {
    return (long) OVERHEAD_BYTES + bytes.length;
  }

  @Override
  public int compareTo(LuaString other) {
    return Arrays.compareUnsigned(bytes, other.bytes);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LuaString string && Arrays.equals(bytes, string.bytes);
  }

  @Override
  public int hashCode() {
    return hash != 0 ? hash : computeHash();
  }

  private int computeHash() {
    long state = SEED;
    for (byte next : bytes) {
      state = Long.rotateLeft((state ^ next) * 0x9E3779B97F4A7C15L, 29);
    }
    hash = mix(state) | Integer.MIN_VALUE;
    return hash;
  }

  @Override
  public String toString() {
    return new String(bytes, ISO_8859_1);
  }
}
