package dev.ebb.command;

import dev.ebb.store.bytes.Bytes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds a command by the bytes of its name, in any case, without allocating. */
final class NameTable {
  private static final int MAX_NAME_BYTES = 32;
  private static final int CASE_BIT = 0x20;

  private final @Nullable Command[] commands;
  private final String[] names;

  NameTable(List<Command> declared) {
    commands = new Command[Integer.highestOneBit(declared.size()) * 8];
    names = new String[commands.length];
    for (Command command : declared) {
      String name = command.name().substring(command.name().indexOf('|') + 1);
      int slot = slotOf(Bytes.ofLatin1(name));
      if (commands[slot] != null) {
        throw new IllegalArgumentException(command.name() + " is declared twice");
      }
      commands[slot] = command;
      names[slot] = name;
    }
  }

  @Nullable Command find(Bytes name) {
    return name.length() > MAX_NAME_BYTES ? null : commands[slotOf(name)];
  }

  /** The slot that holds the name, or the free one where it belongs. */
  private int slotOf(Bytes name) {
    int hash = 0;
    for (int i = 0; i < name.length(); i++) {
      hash = hash * 31 + (name.byteAt(i) | CASE_BIT);
    }
    int slot = hash & (commands.length - 1);
    while (commands[slot] != null && !equalsIgnoringCase(name, names[slot])) {
      slot = (slot + 1) & (commands.length - 1);
    }
    return slot;
  }

  static boolean equalsIgnoringCase(Bytes bytes, String word) {
    if (bytes.length() != word.length()) {
      return false;
    }
    for (int i = 0; i < word.length(); i++) {
      int expected = word.charAt(i);
      int difference = bytes.byteAt(i) ^ expected;
      boolean letter = (expected | CASE_BIT) >= 'a' && (expected | CASE_BIT) <= 'z';
      if (difference != 0 && !(difference == CASE_BIT && letter)) {
        return false;
      }
    }
    return true;
  }
}
