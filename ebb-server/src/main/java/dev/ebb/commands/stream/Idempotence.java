package dev.ebb.commands.stream;

import com.dynatrace.hash4j.hashing.HashStream128;
import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.ebb.dispatch.Call;
import dev.ebb.dispatch.Errors;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Pieces;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * XADD's IDMP or IDMPAUTO.
 *
 * @param index of the option's word, which the producer's name follows
 * @param automatic whether the idempotent ID is a digest of the entry
 */
record Idempotence(int index, boolean automatic) {
  /** Returns null if neither option starts at the index. */
  static @Nullable Idempotence at(Call call, int index, boolean seenBefore) {
    boolean automatic = index + 1 < call.count() && call.is(index, "IDMPAUTO");
    if (!automatic && !(index + 2 < call.count() && call.is(index, "IDMP"))) {
      return null;
    }
    if (seenBefore) {
      throw Errors.of("syntax error, IDMP/IDMPAUTO specified multiple times");
    }
    if (call.argument(index + 1).length() == 0) {
      throw Errors.of(
          "syntax error, %s requires a non-empty producer ID"
              .formatted(automatic ? "IDMPAUTO" : "IDMP"));
    }
    if (!automatic && call.argument(index + 2).length() == 0) {
      throw Errors.of("syntax error, IDMP requires a non-empty idempotent ID");
    }
    return new Idempotence(index, automatic);
  }

  /** The index after the option. */
  int end() {
    return index + (automatic ? 2 : 3);
  }

  Bytes producer(Call call) {
    return call.argument(index + 1);
  }

  Bytes idempotentId(Call call, int firstField) {
    return automatic ? digest(call, firstField) : call.argument(index + 2);
  }

  /**
   * The order of the fields does not count. These are the very bytes that Redis stores, so that a
   * duplicate is still known after a move between the two.
   */
  private static Bytes digest(Call call, int firstField) {
    HashStream128 hasher = Hashing.xxh3_128().hashStream();
    long[] sums = new long[2];
    long[] parities = new long[2];
    for (int i = firstField; i < call.count(); i += 2) {
      Pieces.forEach(call.argument(i), hasher.reset()::putBytes);
      Pieces.forEach(call.argument(i + 1), hasher.putLong(call.argument(i).length())::putBytes);
      HashValue128 pair = hasher.get();
      sums[0] += pair.getLeastSignificantBits();
      sums[1] += pair.getMostSignificantBits();
      parities[0] ^= pair.getMostSignificantBits();
      parities[1] ^= pair.getLeastSignificantBits();
    }
    ByteBuffer digest = ByteBuffer.allocate(2 * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    for (int half = 0; half < 2; half++) {
      digest.putLong(sums[half] ^ Long.rotateLeft(parities[half], 1));
    }
    return Bytes.of(digest.array());
  }
}
