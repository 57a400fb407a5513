package dev.ebb.commands.connection;

import dev.ebb.dispatch.Call;
import dev.ebb.dispatch.Errors;

/** The words that a client attaches to its connection. */
final class Labels {
  /** Every client may keep three labels on the heap. */
  private static final int MAX_LABEL_BYTES = 1024;

  private Labels() {}

  static String clientNameAt(Call call, int index) {
    return labelAt(call, index, "Client names");
  }

  /** A label has to stay one word on one line of CLIENT LIST. */
  static String labelAt(Call call, int index, String subject) {
    if (call.argument(index).length() > MAX_LABEL_BYTES) {
      throw Errors.of(subject + " cannot be longer than " + MAX_LABEL_BYTES + " bytes.");
    }
    String label = call.text(index);
    if (label.chars().anyMatch(c -> c < '!' || c > '~')) {
      throw Errors.of(subject + " cannot contain spaces, newlines or special characters.");
    }
    return label;
  }
}
