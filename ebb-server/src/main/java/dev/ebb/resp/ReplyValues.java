package dev.ebb.resp;

import dev.ebb.store.bytes.Bytes;

/**
 * Takes a reply as values, in place of its encoding. A type is the character that RESP gives it.
 */
public interface ReplyValues {
  /** An integer, or the number of elements or pairs that follow. A count of -1 is RESP2's nil. */
  void number(char type, long number);

  /** A status, an error, or RESP3's null. */
  void line(char type, String text);

  void decimal(double number);

  /** A bulk string, or a verbatim one after its format. The bytes are void once this returns. */
  void string(char type, Bytes bytes);

  /** How many values have been taken. */
  long count();

  /** Drops all that has been taken. */
  void restart();
}
