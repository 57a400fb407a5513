package dev.ebb.effect;

import dev.ebb.resp.ReplyWriter;
import dev.ebb.resp.Request;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Slice;
import dev.ebb.store.memory.Chunks;
import dev.ebb.store.type.StreamId;
import dev.ebb.text.Integers;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Encodes every change once, for the append-only file and the replicas. A command that has changed
 * something is logged as it came, unless it names other effects. Several effects of one command,
 * transaction or script stand between MULTI and EXEC. With no sink, it only counts.
 */
public final class EffectLog {
  private static final int BUFFER_BYTES = 64 << 10;
  private static final int NO_DATABASE = -1;
  private static final Bytes MULTI = Bytes.ofLatin1("*1\r\n$5\r\nMULTI\r\n");
  private static final Bytes EXEC = Bytes.ofLatin1("*1\r\n$4\r\nEXEC\r\n");
  private static final Bytes DEL = Bytes.ofLatin1("DEL");
  private static final Bytes PEXPIREAT = Bytes.ofLatin1("PEXPIREAT");
  private static final Bytes HDEL = Bytes.ofLatin1("HDEL");
  private static final Set<EffectSink.Audience> EVERYONE = Set.of(EffectSink.Audience.values());
  private static final Set<EffectSink.Audience> ONLY_REPLICAS =
      Set.of(EffectSink.Audience.REPLICAS);

  private final List<EffectSink> sinks = new ArrayList<>();
  private final ReplyWriter out = new ReplyWriter(BUFFER_BYTES, this::distribute);
  private final PendingEffect pending;
  private final byte[] digits = new byte[Integers.MAX_LENGTH];
  private final Slice digitsView = new Slice();
  private Set<EffectSink.Audience> wanted = EVERYONE;
  private Set<EffectSink.Audience> addressed = EVERYONE;
  private int selected = NO_DATABASE;
  private int pendingDatabase;
  private boolean changed;
  private boolean replaced;
  private boolean grouping;
  private int depth;
  private boolean inGroup;
  private long dirty;
  private long commandDirty;

  public EffectLog(Chunks buffers) {
    pending = new PendingEffect(buffers, out);
  }

  /** Has a sink read from here on. Not to be called in the middle of a group. */
  public void attach(EffectSink sink) {
    restart();
    sinks.add(sink);
  }

  public void detach(EffectSink sink) {
    flush();
    sinks.remove(sink);
  }

  /** Hands over all that is logged, and makes what follows readable without it. */
  public void restart() {
    flush();
    selected = NO_DATABASE;
  }

  public void flush() {
    out.flush();
  }

  /** Whether anything that is logged reaches a sink. */
  public boolean isRead() {
    return !sinks.isEmpty();
  }

  /** How many copies of a write are kept when it has been logged. */
  public int copies() {
    return sinks.size();
  }

  /** How many keys and elements have been changed, as the {@code save} rules count them. */
  public long dirty() {
    return dirty;
  }

  /** Counts changes of the running command. One that changes something and counts none has one. */
  public void addDirty(long changes) {
    commandDirty += changes;
  }

  /** Keeps the effects of commands from all but these, until the request ends. */
  public void addressTo(Set<EffectSink.Audience> audiences) {
    wanted = audiences;
    grouping = true;
  }

  /** Notes that the running command has changed something. */
  public void noteChange() {
    changed = true;
  }

  /** Starts an effect that stands in place of the running request. */
  public Effect begin(int database, Request request) {
    changed = true;
    replaced = true;
    if (!pending.isEmpty()) {
      grouping = true;
      writePending();
    }
    pendingDatabase = database;
    return pending.begin(sinks.isEmpty() ? null : request);
  }

  /** Starts a command. One that starts inside another is a part of it. */
  public void beginCommand() {
    grouping |= depth > 0;
    depth++;
  }

  public void endCommand(int database, Request request) {
    logCommand(database, request);
    releaseGroup();
  }

  private void logCommand(int database, Request request) {
    if (changed) {
      dirty += Math.max(1, commandDirty);
      if (!sinks.isEmpty()) {
        write(database, request);
      }
      changed = false;
      replaced = false;
    }
    commandDirty = 0;
  }

  /** Logs the command whose handler has ended, as one step with what is logged until its end. */
  public void logCommandFirst(int database, Request request) {
    grouping |= changed;
    logCommand(database, request);
  }

  /** Makes all that is logged until {@link #releaseGroup} one step. */
  public void holdGroup() {
    grouping = true;
    depth++;
  }

  public void releaseGroup() {
    if (--depth == 0 && grouping) {
      endGroup();
    }
  }

  private void write(int database, Request request) {
    if (!replaced) {
      writeAsItCame(database, request, wanted);
    } else if (!pending.isEmpty()) {
      writePending();
    }
  }

  private void writeAsItCame(int database, Request request, Set<EffectSink.Audience> audiences) {
    prepare(database, audiences);
    out.array(request.count());
    for (int i = 0; i < request.count(); i++) {
      out.bulk(request.argument(i));
    }
  }

  private void writePending() {
    prepare(pendingDatabase, wanted);
    if (!pending.moveToTarget()) {
      loseTrack();
    }
  }

  /** Tells the sinks that the data has changed in a way that the log does not show. */
  public void loseTrack() {
    flush();
    List.copyOf(sinks).forEach(EffectSink::lostTrack);
  }

  private void endGroup() {
    if (inGroup) {
      address(EVERYONE);
      out.raw(EXEC);
      inGroup = false;
    }
    grouping = false;
    wanted = EVERYONE;
  }

  /** Passes on a command that changes nothing, and that only replicas have a use for. */
  public void relay(int database, Request request) {
    if (wanted.contains(EffectSink.Audience.REPLICAS)
        && sinks.stream().anyMatch(sink -> sink.audience() == EffectSink.Audience.REPLICAS)) {
      writeAsItCame(database, request, ONLY_REPLICAS);
    }
  }

  /** Logs that the store has removed a key. */
  public void removed(int database, Bytes key) {
    if (!sinks.isEmpty()) {
      prepare(database, EVERYONE);
      out.array(2);
      out.bulk(DEL);
      out.bulk(key);
    }
  }

  /** Logs that a rule has given a key a deadline. */
  public void movedDeadline(int database, Bytes key, long deadline) {
    dirty++;
    if (!sinks.isEmpty()) {
      prepare(database, EVERYONE);
      out.array(3);
      out.bulk(PEXPIREAT);
      out.bulk(key);
      out.bulk(digitsView.wrap(digits, 0, Integers.format(deadline, digits, 0)));
    }
  }

  /** Logs that a feed has added an entry to a stream, and has left it with this length. */
  public void appended(int database, Bytes stream, long length, StreamId id, List<Bytes> fields) {
    dirty++;
    if (!sinks.isEmpty()) {
      prepare(database, EVERYONE);
      out.array(5L + fields.size());
      out.bulk("XADD");
      out.bulk(stream);
      out.bulk("MAXLEN");
      out.bulk(Long.toString(length));
      out.bulk(id.toString());
      fields.forEach(out::bulk);
    }
  }

  /** Logs that the server has emptied itself, outside any command. */
  public void flushedAll() {
    dirty++;
    if (!sinks.isEmpty()) {
      prepare(0, EVERYONE);
      out.array(1);
      out.bulk("FLUSHALL");
    }
  }

  public void removedField(int database, Bytes key, Bytes field) {
    if (!sinks.isEmpty()) {
      prepare(database, EVERYONE);
      out.array(3);
      out.bulk(HDEL);
      out.bulk(key);
      out.bulk(field);
    }
  }

  private void prepare(int database, Set<EffectSink.Audience> audiences) {
    if (grouping && !inGroup) {
      address(EVERYONE);
      out.raw(MULTI);
      inGroup = true;
    }
    address(audiences);
    if (database != selected) {
      selected = database;
      out.array(2);
      out.bulk("SELECT");
      out.bulk(Integer.toString(database));
    }
  }

  private void address(Set<EffectSink.Audience> audiences) {
    if (!audiences.equals(addressed)) {
      restart();
      addressed = audiences;
    }
  }

  private void distribute(Slice bytes) {
    for (int i = 0; i < sinks.size(); i++) {
      if (addressed.contains(sinks.get(i).audience())) {
        sinks.get(i).accept(bytes);
      }
    }
  }
}
