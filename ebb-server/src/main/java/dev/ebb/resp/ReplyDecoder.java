package dev.ebb.resp;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Pieces;
import dev.ebb.text.Doubles;
import org.jspecify.annotations.Nullable;

/** Turns what a {@link ReplyWriter} has already encoded back into values, a piece at a time. */
final class ReplyDecoder implements Pieces.Sink {
  private static final int LINE_END_BYTES = 2;

  private final ReplyValues values;
  private final StringBuilder line = new StringBuilder();
  private byte @Nullable [] string;
  private char type;
  private int filled;

  ReplyDecoder(ReplyValues values) {
    this.values = values;
  }

  @Override
  public void accept(byte[] array, int offset, int length) {
    int at = offset;
    while (at < offset + length) {
      if (string != null) {
        at += fill(string, array, at, offset + length - at);
      } else if (array[at++] == '\n') {
        endLine();
      } else {
        line.append((char) (array[at - 1] & 0xFF));
      }
    }
  }

  private int fill(byte[] target, byte[] array, int at, int available) {
    int count = Math.min(available, target.length - filled);
    System.arraycopy(array, at, target, filled, count);
    filled += count;
    if (filled == target.length) {
      string = null;
      values.string(type, Bytes.of(target).range(0, filled - LINE_END_BYTES));
    }
    return count;
  }

  private void endLine() {
    type = line.charAt(0);
    String text = line.substring(1, line.length() - 1);
    line.setLength(0);
    if (type == '+' || type == '-' || type == '_') {
      values.line(type, text);
    } else if (type == ',') {
      values.decimal(Doubles.parse(Bytes.ofLatin1(text)));
    } else if ((type == '$' || type == '=') && !text.equals("-1")) {
      string = new byte[Integer.parseInt(text) + LINE_END_BYTES];
      filled = 0;
    } else {
      values.number(type, Long.parseLong(text));
    }
  }
}
