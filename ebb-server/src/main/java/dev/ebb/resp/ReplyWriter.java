package dev.ebb.resp;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Pieces;
import dev.ebb.store.bytes.Slice;
import dev.ebb.text.Doubles;
import dev.ebb.text.Integers;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Encodes replies into one array, and hands it to a sink whenever it fills. A type that RESP2 lacks
 * is written in the form that Redis gives it there. Strings have one char for each byte.
 */
public final class ReplyWriter {
  private static final int MAX_HEADER_BYTES = Integers.MAX_LENGTH + 3;

  private final byte[] buffer;
  private final Slice filled = new Slice();
  private final byte[] digits = new byte[Doubles.MAX_LENGTH];
  private final Slice digitsView = new Slice();
  private final Consumer<Slice> sink;
  private @Nullable ReplyValues diverted;
  private @Nullable ReplyDecoder decoder;
  private boolean resp3;
  private int position;
  private long flushedBytes;

  public ReplyWriter(int bufferBytes, Consumer<Slice> sink) {
    this.buffer = new byte[bufferBytes];
    this.sink = sink;
  }

  public void useResp3(boolean resp3) {
    this.resp3 = resp3;
  }

  public boolean isResp3() {
    return resp3;
  }

  /** Hands what follows to {@code values} without encoding it, until this is called with null. */
  public void divertTo(@Nullable ReplyValues values) {
    diverted = values;
    decoder = null;
  }

  public void ok() {
    if (diverted != null) {
      diverted.line('+', "OK");
      return;
    }
    reserve(5);
    buffer[position] = '+';
    buffer[position + 1] = 'O';
    buffer[position + 2] = 'K';
    position += 3;
    endLine();
  }

  public void status(String text) {
    line('+', text);
  }

  /** The message starts with its code, such as {@code ERR}. */
  public void error(String message) {
    line('-', message);
  }

  public void integer(long value) {
    header(':', value);
  }

  /** The integer 1 or 0, in both protocols. */
  public void oneOrZero(boolean value) {
    integer(value ? 1 : 0);
  }

  /** True or false in RESP3, else 1 or 0. Only scripts reply with this. */
  public void bool(boolean value) {
    if (resp3) {
      line('#', value ? "t" : "f");
    } else {
      oneOrZero(value);
    }
  }

  /** Only scripts reply with this. */
  public void bigNumber(String digits) {
    if (resp3) {
      line('(', digits);
    } else {
      bulk(oneLine(digits));
    }
  }

  public void bulk(Bytes value) {
    if (diverted != null) {
      diverted.string('$', value);
      return;
    }
    header('$', value.length());
    raw(value);
    reserve(2);
    endLine();
  }

  public void bulk(String value) {
    bulk(Bytes.ofLatin1(value));
  }

  /** Text for people to read, such as INFO's. */
  public void verbatim(String text) {
    verbatim(Bytes.ofLatin1(text));
  }

  public void verbatim(Bytes text) {
    verbatim("txt", text);
  }

  /** The format has three letters. */
  public void verbatim(String format, Bytes text) {
    if (resp3 && diverted != null) {
      diverted.string('=', Bytes.ofLatin1(format + ":" + text.toLatin1()));
    } else if (resp3) {
      header('=', text.length() + 4L);
      raw(Bytes.ofLatin1(format + ":"));
      raw(text);
      reserve(2);
      endLine();
    } else {
      bulk(text);
    }
  }

  /** A floating-point number that is already formatted. */
  public void decimal(String number) {
    if (resp3 && diverted != null) {
      diverted.decimal(Doubles.parse(Bytes.ofLatin1(number)));
    } else if (resp3) {
      line(',', number);
    } else {
      bulk(number);
    }
  }

  public void decimal(double number) {
    if (resp3 && diverted != null) {
      diverted.decimal(number);
    } else if (resp3) {
      reserve(Doubles.MAX_LENGTH + 3);
      buffer[position] = ',';
      position = Doubles.format(number, buffer, position + 1);
      endLine();
    } else {
      bulkDecimal(number);
    }
  }

  /** A floating-point number as a string, in both protocols. */
  public void bulkDecimal(double number) {
    bulk(digitsView.wrap(digits, 0, Doubles.format(number, digits, 0)));
  }

  public void nil() {
    absent('$');
  }

  public void nilArray() {
    absent('*');
  }

  public void array(long elements) {
    header('*', elements);
  }

  public void set(long elements) {
    header(resp3 ? '~' : '*', elements);
  }

  public void map(long pairs) {
    header(resp3 ? '%' : '*', resp3 ? pairs : 2 * pairs);
  }

  /** One pair of a map. */
  public void field(String name, String value) {
    bulk(name);
    bulk(value);
  }

  public void field(String name, long value) {
    bulk(name);
    integer(value);
  }

  public void push(long elements) {
    header(resp3 ? '>' : '*', elements);
  }

  /** Bytes that are already encoded. */
  public void raw(Bytes bytes) {
    if (diverted != null) {
      decoder = decoder == null ? new ReplyDecoder(diverted) : decoder;
      Pieces.forEach(bytes, decoder);
      return;
    }
    int length = bytes.length();
    int done = 0;
    while (length - done > buffer.length - position) {
      int count = buffer.length - position;
      bytes.copyTo(done, buffer, position, count);
      position += count;
      done += count;
      flush();
    }
    bytes.copyTo(done, buffer, position, length - done);
    position += length - done;
  }

  /** A position to {@link #rewindTo}. */
  public long mark() {
    return diverted == null ? flushedBytes + position : diverted.count();
  }

  /** Makes the marks that were valid at a flush valid again, after other clients' replies. */
  public void resumeAt(long markAtFlush) {
    flush();
    flushedBytes = markAtFlush;
  }

  /** Takes back all that was written since a mark. Returns false if some of it has left. */
  public boolean rewindTo(long mark) {
    if (diverted != null) {
      decoder = null;
      diverted.restart();
      return true;
    }
    position = (int) Math.max(0, mark - flushedBytes);
    return mark >= flushedBytes;
  }

  public void flush() {
    int count = position;
    if (count > 0) {
      position = 0;
      flushedBytes += count;
      sink.accept(filled.wrap(buffer, 0, count));
    }
  }

  private void absent(char resp2Type) {
    if (resp3 && diverted != null) {
      diverted.line('_', "");
    } else if (resp3) {
      reserve(3);
      buffer[position++] = '_';
      endLine();
    } else {
      header(resp2Type, -1);
    }
  }

  private void line(char type, String text) {
    if (diverted != null) {
      diverted.line(type, oneLine(text));
    } else {
      raw(Bytes.ofLatin1(type + oneLine(text) + "\r\n"));
    }
  }

  /** A line break in a user's text would end the reply early, and start another. */
  private static String oneLine(String text) {
    return text.replace('\r', ' ').replace('\n', ' ');
  }

  private void header(char type, long number) {
    if (diverted != null) {
      diverted.number(type, number);
      return;
    }
    reserve(MAX_HEADER_BYTES);
    buffer[position] = (byte) type;
    position = Integers.format(number, buffer, position + 1);
    endLine();
  }

  private void endLine() {
    buffer[position] = '\r';
    buffer[position + 1] = '\n';
    position += 2;
  }

  private void reserve(int bytes) {
    if (buffer.length - position < bytes) {
      flush();
    }
  }
}
