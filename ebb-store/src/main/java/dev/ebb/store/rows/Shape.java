package dev.ebb.store.rows;

import dev.ebb.store.memory.Memory;

/**
 * The layout of a row, and the order of rows.
 *
 * <pre>
 * bytes       field
 * 8 each      words, of which the first few are the key
 * 1 or more   strings (see {@link RowStrings})
 * </pre>
 *
 * Rows are ordered by their key words, unsigned, and then by their first string if {@code
 * tiesByString}. No two rows are equal in that order. Without either, rows stay where they are put.
 * At most two strings of a row may be long, so that any two rows fit in a leaf.
 */
public record Shape(int keyWords, int words, int strings, boolean tiesByString) {
  /** Rows that stay where they are put. */
  public static Shape unordered(int strings) {
    return new Shape(0, 0, strings, false);
  }

  /** Rows in order of their first word, and then of their first string. */
  public static Shape byWordAndString(int words, int strings) {
    return new Shape(1, words, strings, true);
  }

  static int wordOffset(int word) {
    return word * Long.BYTES;
  }

  /** Where a string of the row at an offset starts; for {@link #strings}, where the row ends. */
  int stringAt(Memory memory, long items, int row, int string) {
    int at = row + wordOffset(words);
    for (int i = 0; i < string; i++) {
      at = RowStrings.end(memory, items, at);
    }
    return at;
  }

  int end(Memory memory, long items, int row) {
    return stringAt(memory, items, row, strings);
  }

  int bytesOf(Row row) {
    int bytes = wordOffset(words);
    for (int i = 0; i < strings; i++) {
      bytes += RowStrings.bytesFor(row.string(i).length());
    }
    return bytes;
  }

  /** Compares the key words at {@code at} with those of a row. */
  int compareWords(Memory memory, long at, Row row) {
    for (int i = 0; i < keyWords; i++) {
      long word = memory.getLong(at + wordOffset(i));
      if (word != row.word(i)) {
        return Long.compareUnsigned(word, row.word(i));
      }
    }
    return 0;
  }
}
