package dev.ebb.store.type;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.rows.Row;
import dev.ebb.store.rows.Shape;
import dev.ebb.store.rows.Tree;

/**
 * The named things of a stream: groups, consumers and producers. Each has a number, and three words
 * that its own class gives a meaning. A name is unique within its scope.
 *
 * <pre>
 * rows        key           other words   string
 * by name     scope, name   number        name
 * by number   number        three         name
 * </pre>
 */
final class StreamNames {
  static final Shape BY_NAME = Shape.byWordAndString(2, 1);
  static final Shape BY_NUMBER = new Shape(1, 4, 1, false);

  /** The number that nothing has. */
  static final long NONE = 0;

  /** Two scopes that are no number. The scope of a consumer is its group's number. */
  static final long GROUPS = 0;

  static final long PRODUCERS = Long.MIN_VALUE;

  private final StreamValue stream;
  private final Tree byName;
  private final Tree byNumber;

  StreamNames(StreamValue stream) {
    this.stream = stream;
    this.byName = stream.tree(BY_NAME);
    this.byNumber = stream.tree(BY_NUMBER);
  }

  long count(long scope) {
    return stream.rowsOf(byName, scope);
  }

  /** The number of the thing at a place in the order of a scope's names. */
  long numberAt(long scope, long index) {
    byName.seek(stream.rowsBelow(byName, scope) + index);
    return byName.word(1);
  }

  /** The number of a name, or {@link #NONE}. */
  long find(long scope, Bytes name) {
    return byName.find(keyOf(scope, name)) ? byName.word(1) : NONE;
  }

  private Row keyOf(long scope, Bytes name) {
    return stream.row().word(0, scope).string(0, name);
  }

  /** Adds a new name, with words that are zero, and returns its number. */
  long add(long scope, Bytes name) {
    stream.requireRoom(2L * name.length());
    long number = stream.head.nextSerial();
    byName.add(keyOf(scope, name).word(1, number));
    byNumber.append(stream.row().word(0, number).word(1, 0).word(2, 0).word(3, 0).string(0, name));
    return number;
  }

  void remove(long scope, long number) {
    StreamValue.drop(byName, keyOf(scope, name(number)));
    byNumber.remove();
  }

  /** A view that is void after the next use of any name. */
  Bytes name(long number) {
    return at(number).string(0);
  }

  long word(long number, int index) {
    return at(number).word(1 + index);
  }

  void setWord(long number, int index, long value) {
    at(number).setWord(1 + index, value);
  }

  private Tree at(long number) {
    byNumber.find(stream.row().word(0, number));
    return byNumber;
  }
}
