package dev.ebb.store.memory;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The unchecked accesses of {@code sun.misc.Unsafe}. Constant handles compile to the same code as
 * plain calls, of which javac would warn in a way that nothing can silence.
 */
final class Native {
  private static final Object UNSAFE = Reflection.unsafe();
  private static final MethodHandle GET_BYTE = handle("getByte", long.class);
  private static final MethodHandle PUT_BYTE = handle("putByte", long.class, byte.class);
  private static final MethodHandle GET_SHORT = handle("getShort", long.class);
  private static final MethodHandle PUT_SHORT = handle("putShort", long.class, short.class);
  private static final MethodHandle GET_INT = handle("getInt", long.class);
  private static final MethodHandle PUT_INT = handle("putInt", long.class, int.class);
  private static final MethodHandle GET_LONG = handle("getLong", long.class);
  private static final MethodHandle PUT_LONG = handle("putLong", long.class, long.class);
  private static final MethodHandle GET_FIELD = handle("getLong", Object.class, long.class);
  private static final MethodHandle COPY =
      handle("copyMemory", Object.class, long.class, Object.class, long.class, long.class);
  private static final long ADDRESS_OF_BUFFER;
  static final long FIRST_BYTE_OF_ARRAY;

  static {
    try {
      Field address = Buffer.class.getDeclaredField("address");
      ADDRESS_OF_BUFFER = (long) handle("objectFieldOffset", Field.class).invokeExact(address);
      FIRST_BYTE_OF_ARRAY = (int) handle("arrayBaseOffset", Class.class).invokeExact(byte[].class);
    } catch (Throwable fault) {
      throw failure(fault);
    }
  }

  private Native() {}

  private static MethodHandle handle(String name, Class<?>... parameters) {
    try {
      return MethodHandles.lookup()
          .unreflect(UNSAFE.getClass().getMethod(name, parameters))
          .bindTo(UNSAFE);
    } catch (ReflectiveOperationException fault) {
      throw failure(fault);
    }
  }

  private static IllegalStateException failure(Throwable fault) {
    return new IllegalStateException("native memory cannot be reached", fault);
  }

  static long addressOf(ByteBuffer direct) {
    try {
      return (long) GET_FIELD.invokeExact((Object) direct, ADDRESS_OF_BUFFER);
    } catch (Throwable fault) {
      throw failure(fault);
    }
  }

  static byte getByte(long address) {
    try {
      return (byte) GET_BYTE.invokeExact(address);
    } catch (Throwable fault) {
      throw failure(fault);
    }
  }

  static void putByte(long address, byte value) {
    try {
      PUT_BYTE.invokeExact(address, value);
    } catch (Throwable fault) {
      throw failure(fault);
    }
  }

  static short getShort(long address) {
    try {
      return (short) GET_SHORT.invokeExact(address);
    } catch (Throwable fault) {
      throw failure(fault);
    }
  }

  static void putShort(long address, short value) {
    try {
      PUT_SHORT.invokeExact(address, value);
    } catch (Throwable fault) {
      throw failure(fault);
    }
  }

  static int getInt(long address) {
    try {
      return (int) GET_INT.invokeExact(address);
    } catch (Throwable fault) {
      throw failure(fault);
    }
  }

  static void putInt(long address, int value) {
    try {
      PUT_INT.invokeExact(address, value);
    } catch (Throwable fault) {
      throw failure(fault);
    }
  }

  static long getLong(long address) {
    try {
      return (long) GET_LONG.invokeExact(address);
    } catch (Throwable fault) {
      throw failure(fault);
    }
  }

  static void putLong(long address, long value) {
    try {
      PUT_LONG.invokeExact(address, value);
    } catch (Throwable fault) {
      throw failure(fault);
    }
  }

  /** An offset without an array is a native address. */
  static void copy(
      @Nullable Object source, long from, @Nullable Object target, long to, long count) {
    try {
      COPY.invokeExact(source, from, target, to, count);
    } catch (Throwable fault) {
      throw failure(fault);
    }
  }
}
