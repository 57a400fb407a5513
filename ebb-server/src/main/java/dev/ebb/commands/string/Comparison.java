package dev.ebb.commands.string;

import com.dynatrace.hash4j.hashing.HashStream64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.ebb.dispatch.Call;
import dev.ebb.dispatch.Errors;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Pieces;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The conditions on a key's present value that SET and DELEX take, each named as its option. */
enum Comparison {
  IFEQ(false, true),
  IFNE(false, false),
  IFDEQ(true, true),
  IFDNE(true, false);

  private static final List<Comparison> ALL = List.of(values());

  static final String SYNTAX =
      "IFEQ ifeq-value | IFNE ifne-value | IFDEQ ifdeq-digest | IFDNE ifdne-digest";

  private static final int DIGEST_LENGTH = 16;

  private final boolean byDigest;
  private final boolean wantsEqual;

  Comparison(boolean byDigest, boolean wantsEqual) {
    this.byDigest = byDigest;
    this.wantsEqual = wantsEqual;
  }

  static @Nullable Comparison namedAt(Call call, int index) {
    return call.optionOrNullAt(index, ALL);
  }

  static boolean isAmong(Predicate<String> hasOption) {
    return Stream.of(values()).map(Comparison::name).anyMatch(hasOption);
  }

  /** The 64-bit XXH3 hash of a value, in hexadecimal. */
  static String digestOf(Bytes value) {
    HashStream64 stream = Hashing.xxh3_64().hashStream();
    Pieces.forEach(value, stream::putBytes);
    return HexFormat.of().toHexDigits(stream.getAsLong());
  }

  boolean holdsForAbsentKey() {
    return !wantsEqual;
  }

  /** Compares a value with the argument at an index. */
  boolean holds(Bytes value, Call call, int index) {
    if (!byDigest) {
      return value.contentEquals(call.argument(index)) == wantsEqual;
    }
    if (call.argument(index).length() != DIGEST_LENGTH) {
      throw Errors.of("must be exactly " + DIGEST_LENGTH + " hexadecimal characters");
    }
    return call.is(index, digestOf(value)) == wantsEqual;
  }
}
