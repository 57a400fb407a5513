package dev.ebb.commands.connection;

import dev.ebb.command.Call;
import dev.ebb.command.Errors;
import dev.ebb.store.bytes.Bytes;

/** The words that a client attaches to its connection. */
final class Labels {
  /** The only user there is. */
  static final String DEFAULT_USER = "default";

  private Labels() {}

  static String clientNameAt(Call call, int index) {
    return labelAt(call, index, "Client names");
  }

  /** A label has to stay one word on one line of CLIENT LIST. */
  static String labelAt(Call call, int index, String subject) {
    String label = call.text(index);
    if (label.chars().anyMatch(c -> c < '!' || c > '~')) {
      throw Errors.of(subject + " cannot contain spaces, newlines or special characters.");
    }
    return label;
  }

  static boolean isDefaultUser(Bytes user) {
    return user.contentEquals(Bytes.ofLatin1(DEFAULT_USER));
  }
}
