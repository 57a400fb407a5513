package dev.ebb.store.type;

import dev.ebb.store.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/** A group's consumer. It is good through any change, until it is removed or the command ends. */
public final class StreamConsumer {
  /** For {@link #activeMillis}: nothing has been delivered to it. */
  public static final long NEVER = -1;

  private static final int SEEN = 0;
  private static final int ACTIVE = 1;

  final long number;
  private final StreamNames names;

  StreamConsumer(StreamValue stream, long number) {
    this.names = stream.names;
    this.number = number;
  }

  static @Nullable StreamConsumer ofNumber(StreamValue stream, long number) {
    return number == StreamNames.NONE ? null : new StreamConsumer(stream, number);
  }

  /** A view that is void after the next use of any group, consumer or producer. */
  public Bytes name() {
    return names.name(number);
  }

  /** When it last asked for entries. */
  public long seenMillis() {
    return names.word(number, SEEN);
  }

  public void setSeenMillis(long millis) {
    names.setWord(number, SEEN, millis);
  }

  /** When it last got some, or {@link #NEVER}. */
  public long activeMillis() {
    return names.word(number, ACTIVE);
  }

  public void setActiveMillis(long millis) {
    names.setWord(number, ACTIVE, millis);
  }
}
