package dev.ebb.change;

import dev.ebb.change.EffectSink.Audience;
import dev.ebb.resp.ReplyWriter;
import dev.ebb.resp.Request;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Slice;
import dev.ebb.store.memory.Chunks;
import dev.ebb.store.memory.SpillBuffer;
import dev.ebb.text.Integers;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The commands that a {@link ChangeSet} has for the log, in order. With no sink they are only
 * counted. Each is a tag and its operands, and its words follow in the same form:
 *
 * <pre>
 * tag      operands
 * COMMAND  database, audiences as bits
 * STRING   bytes
 * RANGE    first, end: arguments of the request, which are not copied
 * </pre>
 */
public final class Effects implements Effect {
  private static final int COMMAND = 0;
  private static final int STRING = 1;
  private static final int RANGE = 2;

  private final SpillBuffer buffer;
  private final EffectLog log;
  private final byte[] word = new byte[64];
  private final Slice view = new Slice();
  private @Nullable Request request;
  private int scriptAudiences = Audience.ALL_BITS;
  private int requestEffects;
  private boolean atomic;
  private boolean isOpen;
  private boolean isBegun;
  private long dirty;

  Effects(Chunks buffers, EffectLog log) {
    this.buffer = new SpillBuffer(buffers);
    this.log = log;
  }

  /** Whether anything that is added here will be logged. */
  public boolean areLogged() {
    return log.copies() > 0;
  }

  /** Keeps the effects of a script's commands from all but these, until it is called again. */
  public void addressTo(Set<Audience> audiences) {
    scriptAudiences = audiences.stream().mapToInt(Audience::bit).sum();
  }

  /** Starts an effect of a client's request, which must stay valid until the commit. */
  public Effect beginForRequest(int database, Request request) {
    this.request = request;
    requestEffects++;
    return begin(database, scriptAudiences);
  }

  /** Starts to pass on a request that changes nothing, and that only replicas have a use for. */
  public Effect beginRelay(int database, Request request) {
    this.request = request;
    return begin(database, scriptAudiences & Audience.REPLICAS.bit());
  }

  /** Adds the DEL of an expired or evicted key. It needs no MULTI, however many there are. */
  public void addDeletion(int database, Bytes key) {
    begin(database, Audience.ALL_BITS).add("DEL").add(key);
    isOpen = false;
  }

  /** Likewise for an expired field or member, which {@code command} removes. */
  public void addDeletion(int database, String command, Bytes key, Bytes element) {
    begin(database, Audience.ALL_BITS).add(command).add(key).add(element);
    isOpen = false;
  }

  /** Starts an effect of a rule or the like. It is one step with the effects before it. */
  public Effect beginWithPrevious(int database) {
    atomic = buffer.size() > 0;
    dirty++;
    return begin(database, Audience.ALL_BITS);
  }

  private void checkOpen() {
    if (!isOpen) {
      throw new IllegalStateException("an expiry has interrupted this effect");
    }
  }

  private Effect begin(int database, int audiences) {
    isOpen = true;
    isBegun = true;
    if (areLogged()) {
      buffer.writeInt(COMMAND);
      buffer.writeInt(database);
      buffer.writeInt(audiences);
    }
    return this;
  }

  @Override
  public Effect arguments(int first, int end) {
    checkOpen();
    if (areLogged()) {
      buffer.writeInt(RANGE);
      buffer.writeInt(first);
      buffer.writeInt(end);
    }
    return this;
  }

  @Override
  public Effect add(Bytes bytes) {
    checkOpen();
    if (areLogged()) {
      buffer.writeInt(STRING);
      buffer.writeBytes(bytes);
    }
    return this;
  }

  @Override
  public Effect add(String text) {
    if (!areLogged() || text.length() > word.length) {
      return areLogged() ? add(Bytes.ofLatin1(text)) : this;
    }
    for (int i = 0; i < text.length(); i++) {
      word[i] = (byte) text.charAt(i);
    }
    return add(view.wrap(word, 0, text.length()));
  }

  @Override
  public Effect add(long number) {
    return areLogged() ? add(view.wrap(word, 0, Integers.format(number, word, 0))) : this;
  }

  /** Counts changed keys or elements, for the {@code save} rules. */
  public void addDirty(long changes) {
    dirty += changes;
    isBegun = true;
  }

  long dirty() {
    return dirty;
  }

  /** Whether the effects must be replayed all or not at all. */
  boolean areAtomic() {
    return atomic || requestEffects > 1;
  }

  /** Whether there was no memory to hold them all. */
  boolean areTruncated() {
    return buffer.isTruncated();
  }

  /** Encodes each effect that the log wants. */
  void encode(ReplyWriter out) {
    while (buffer.position() < buffer.size()) {
      buffer.readInt();
      int database = buffer.readInt();
      int audiences = buffer.readInt();
      long start = buffer.position();
      long words = readWords(null);
      if (log.prepare(database, audiences)) {
        buffer.seek(start);
        out.array(words);
        readWords(out);
      }
    }
  }

  /** Reads up to the next effect, and returns the number of words. With null it only counts. */
  private long readWords(@Nullable ReplyWriter out) {
    long words = 0;
    while (buffer.position() < buffer.size()) {
      int tag = buffer.readInt();
      if (tag == COMMAND) {
        buffer.seek(buffer.position() - Integer.BYTES);
        break;
      }
      words += tag == STRING ? readString(out) : readRange(out);
    }
    return words;
  }

  private int readString(@Nullable ReplyWriter out) {
    Bytes string = buffer.readBytes(view);
    if (out != null) {
      out.bulk(string);
    }
    return 1;
  }

  private int readRange(@Nullable ReplyWriter out) {
    int first = buffer.readInt();
    int end = buffer.readInt();
    for (int i = first; out != null && i < end; i++) {
      out.bulk(Objects.requireNonNull(request).argument(i));
    }
    return end - first;
  }

  boolean isEmpty() {
    return !isBegun;
  }

  void clear() {
    buffer.clear();
    isBegun = false;
    requestEffects = 0;
    atomic = false;
    dirty = 0;
  }
}
