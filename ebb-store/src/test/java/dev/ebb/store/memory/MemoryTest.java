package dev.ebb.store.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.store.bytes.Bytes;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Both kinds of memory, against a plain buffer. */
final class MemoryTest {
  private static final long START = Memory.BLOCK_BYTES;
  private static final long END = START + Memory.BLOCK_BYTES;

  private final ByteBuffer block = ByteBuffer.allocateDirect(Memory.BLOCK_BYTES);

  static Stream<Memory> kinds() {
    return Stream.of(new BufferMemory(), Memory.forThisJvm());
  }

  @ParameterizedTest
  @MethodSource("kinds")
  void wordsAndRangesAreLittleEndianAtAnyAddress(Memory memory) {
    memory.map(1, block);
    byte[] bytes = new byte[256];
    ByteBuffer model = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    Random random = new Random(1);
    for (int round = 0; round < 5000; round++) {
      int at = random.nextInt(200);
      int other = random.nextInt(200);
      long value = random.nextLong();
      switch (round % 5) {
        case 0 -> {
          memory.putByte(START + at, (byte) value);
          model.put(at, (byte) value);
        }
        case 1 -> {
          memory.putShort(START + at, (short) value);
          model.putShort(at, (short) value);
        }
        case 2 -> {
          memory.putInt(START + at, (int) value);
          model.putInt(at, (int) value);
        }
        case 3 -> {
          memory.putLong(START + at, value);
          model.putLong(at, value);
        }
        default -> {
          int count = random.nextInt(50);
          memory.copy(START + other, START + at, count);
          System.arraycopy(bytes, other, bytes, at, count);
        }
      }
      assertThat(memory.getByte(START + other)).isEqualTo(model.get(other));
      assertThat(memory.getByte(START, other)).isEqualTo(model.get(other));
      assertThat(memory.getShort(START + other)).isEqualTo(model.getShort(other));
      assertThat(memory.getInt(START + other)).isEqualTo(model.getInt(other));
      assertThat(memory.getLong(START + other)).isEqualTo(model.getLong(other));
      assertThat(memory.getLong(START, other)).isEqualTo(model.getLong(other));
    }
    byte[] read = new byte[bytes.length];
    memory.read(START, read, 0, read.length);
    assertThat(read).isEqualTo(bytes);
  }

  @ParameterizedTest
  @MethodSource("kinds")
  void stringsCompareAsUnsignedBytes(Memory memory) {
    memory.map(1, block);
    Random random = new Random(1);
    for (int round = 0; round < 5000; round++) {
      byte[] stored = new byte[random.nextInt(30)];
      random.nextBytes(stored);
      byte[] other = Arrays.copyOf(stored, 1 + random.nextInt(30));
      other[random.nextInt(other.length)] ^= (byte) (random.nextBoolean() ? random.nextInt() : 0);
      memory.write(START, stored, 0, stored.length);

      assertThat(Integer.signum(memory.compare(START, stored.length, Bytes.of(other))))
          .isEqualTo(Integer.signum(Arrays.compareUnsigned(stored, other)));
    }
  }

  @ParameterizedTest
  @MethodSource("kinds")
  void aWrongAddressOrRangeThrows(Memory memory) {
    memory.map(1, block);
    byte[] array = new byte[16];
    memory.read(END, array, 0, 0);

    Stream.<Runnable>of(
            () -> memory.getInt(Memory.NONE),
            () -> memory.getInt(100 * END),
            () -> memory.getByte(END - 1, 1),
            () -> memory.read(END - 8, array, 0, 16),
            () -> memory.read(START, array, 8, 16),
            () -> memory.write(START, array, -1, 4),
            () -> memory.copy(START, END - 8, 16),
            () -> {
              memory.unmap(1);
              memory.putLong(START, 1);
            })
        .forEach(
            access ->
                assertThatThrownBy(access::run).isInstanceOf(IndexOutOfBoundsException.class));
  }
}
