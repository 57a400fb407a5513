package dev.ebb.acl;

/** A rule, a name or a file of users is wrong. The message never holds a password. */
public final class AclException extends Exception {
  AclException(String message) {
    super(message, null, false, false);
  }

  static AclException syntax() {
    return new AclException("Syntax error");
  }

  public String reason() {
    return String.valueOf(getMessage());
  }
}
