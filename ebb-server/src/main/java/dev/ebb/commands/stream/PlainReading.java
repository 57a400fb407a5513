package dev.ebb.commands.stream;

import dev.ebb.client.Awaited;
import dev.ebb.dispatch.Call;
import dev.ebb.dispatch.Errors;
import dev.ebb.resp.ReplyWriter;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.type.StreamId;
import dev.ebb.store.type.StreamValue;
import dev.ebb.store.type.ValueType;

/** XREAD. While it waits, it keeps the ID that {@code $} stood for when it began. */
final class PlainReading extends Reading {
  private static final Awaited STREAM = Awaited.of(ValueType.STREAM);

  /** Bounds the heap that those IDs take. */
  private static final int MAX_AWAITED_KEYS = 1 << 17;

  PlainReading(Call call) {
    super(call, new ReadOptions(call, false));
  }

  @Override
  void check(Entry entry, int key) {
    if (call.is(idOf(key), ">")) {
      throw Errors.of(
          "The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option.");
    }
    lastSeen(entry.stream(), key);
  }

  private StreamId lastSeen(StreamValue stream, int key) {
    if (call.blocking().isRerun()) {
      long[] state = call.blocking().state();
      int at = 2 * (key - options.firstKey);
      return new StreamId(state[at], state[at + 1]);
    }
    if (call.is(idOf(key), "+")) {
      return stream.seek(stream.size() - 1) ? stream.id().previous() : StreamId.ZERO;
    }
    return call.is(idOf(key), "$") ? stream.lastId() : Ids.at(call, idOf(key));
  }

  @Override
  boolean serve(Entry entry, int key, ReplyWriter out) {
    StreamValue stream = entry.stream();
    long rank = stream.countBelow(lastSeen(stream, key), true);
    long count = Math.min(options.limit, stream.size() - rank);
    if (count > 0) {
      begin(key, out);
      Streams.writeEntries(call, out, stream, rank, count);
    }
    return count > 0;
  }

  @Override
  void await() {
    long[] state = call.blocking().isRerun() ? call.blocking().state() : lastSeenOfAll();
    call.blocking().await(options.firstKey, options.keyCount, STREAM, options.timeoutMillis, state);
  }

  private long[] lastSeenOfAll() {
    if (options.keyCount > MAX_AWAITED_KEYS) {
      throw Errors.of("XREAD can wait for at most " + MAX_AWAITED_KEYS + " streams");
    }
    long[] ids = new long[2 * options.keyCount];
    for (int i = 0; i < options.keyCount; i++) {
      call.releaseEntries();
      StreamId id = lastSeen(call.peek(options.firstKey + i).stream(), options.firstKey + i);
      ids[2 * i] = id.millis();
      ids[2 * i + 1] = id.sequence();
    }
    return ids;
  }
}
