package dev.ebb.script;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Pieces;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** A SHA-1 digest: 8, 8 and 4 bytes. */
record Digest(long first, long second, int third) {
  static final int HEX_LENGTH = 40;

  static MessageDigest newHasher() {
    try {
      return MessageDigest.getInstance("SHA-1");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JVM has SHA-1", e);
    }
  }

  static Digest of(Bytes bytes, MessageDigest hasher) {
    Pieces.forEach(bytes, hasher::update);
    ByteBuffer digest = ByteBuffer.wrap(hasher.digest());
    return new Digest(digest.getLong(), digest.getLong(), digest.getInt());
  }

  /** Reads 40 hexadecimal digits in any case. Anything else gives null. */
  static @Nullable Digest parse(Bytes hex) {
    if (hex.length() != HEX_LENGTH) {
      return null;
    }
    long first = 0;
    long second = 0;
    long third = 0;
    for (int at = 0; at < HEX_LENGTH; at++) {
      int character = hex.byteAt(at) & 0xFF;
      if (!HexFormat.isHexDigit(character)) {
        return null;
      }
      int digit = HexFormat.fromHexDigit(character);
      if (at < 16) {
        first = first << 4 | digit;
      } else if (at < 32) {
        second = second << 4 | digit;
      } else {
        third = third << 4 | digit;
      }
    }
    return new Digest(first, second, (int) third);
  }

  String hex() {
    HexFormat format = HexFormat.of();
    return format.toHexDigits(first) + format.toHexDigits(second) + format.toHexDigits(third);
  }
}
