package dev.ebb.acl;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** A user's passwords, of which only the SHA-256 hashes are kept. */
final class Passwords {
  private final Set<String> hashes = new LinkedHashSet<>();
  private boolean acceptsAny;

  Passwords copy() {
    var copy = new Passwords();
    copy.hashes.addAll(hashes);
    copy.acceptsAny = acceptsAny;
    return copy;
  }

  static String hashOf(String password) {
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-256").digest(password.getBytes(ISO_8859_1)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JVM has SHA-256", e);
    }
  }

  static String checkedHash(String hash) throws AclException {
    if (!hash.matches("[0-9a-f]{64}")) {
      throw new AclException(
          "The password hash must be exactly 64 characters and contain only lowercase hexadecimal"
              + " characters");
    }
    return hash;
  }

  void reset(boolean acceptAny) {
    hashes.clear();
    acceptsAny = acceptAny;
  }

  void add(String hash) {
    hashes.add(hash);
    acceptsAny = false;
  }

  void remove(String hash) throws AclException {
    if (!hashes.remove(hash)) {
      throw new AclException("The password you are trying to remove from the user does not exist");
    }
  }

  /** Takes the same time wherever the hashes differ, and whichever of them matches. */
  boolean accepts(String hash) {
    boolean accepted = acceptsAny;
    for (String own : hashes) {
      accepted |= MessageDigest.isEqual(own.getBytes(ISO_8859_1), hash.getBytes(ISO_8859_1));
    }
    return accepted;
  }

  boolean acceptsAny() {
    return acceptsAny;
  }

  List<String> hashes() {
    return List.copyOf(hashes);
  }
}
