package dev.ebb.rdb;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.type.EntryFields;
import dev.ebb.store.type.StreamId;
import dev.ebb.store.type.StreamValue;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Appends the entries of one node of the {@link StreamFormat} to a stream, one in each step. */
final class StreamNodeReader implements ValueReader {
  /** The items of a node before its shared fields. */
  private static final int HEAD_ITEMS = 3;

  private final ReadContext context;
  private final StreamValue stream;
  private final Item item = new Item();
  private @Nullable StreamId base;
  private @Nullable Listpack items;
  private long liveLeft;
  private long deletedLeft;
  private long sharedFields;

  StreamNodeReader(ReadContext context) {
    this.context = context;
    this.stream = context.temporary.stream();
  }

  @Override
  public boolean finish() throws IOException {
    if (!context.first.finish()) {
      return false;
    }
    if (base == null) {
      base = readBase();
    } else if (items == null) {
      items = readHead();
    } else if (items.hasNext()) {
      readEntry(items, base);
    } else {
      items.check(liveLeft == 0 && deletedLeft == 0, "it has other entries than it states");
      context.first.clear();
      return true;
    }
    return false;
  }

  private StreamId readBase() throws RdbException {
    if (context.first.bytes().length() != StreamFormat.RAW_ID_BYTES) {
      throw context.input.fault("a stream's node does not start with an ID");
    }
    ByteBuffer id = ByteBuffer.wrap(context.first.bytes().toArray());
    context.first.clear();
    return new StreamId(id.getLong(), id.getLong());
  }

  private Listpack readHead() throws RdbException {
    Listpack head = new Listpack(context.input, context.first.bytes());
    liveLeft = nextCount(head);
    deletedLeft = nextCount(head);
    sharedFields = nextCount(head);
    skip(head, sharedFields);
    head.check(head.nextInteger(item) == 0, "its shared fields do not end with 0");
    return head;
  }

  private void readEntry(Listpack items, StreamId base) throws RdbException {
    long start = items.itemsRead();
    long flags = items.nextInteger(item);
    items.check(
        (flags & ~(StreamFormat.DELETED | StreamFormat.SHARES_FIELDS)) == 0,
        "an entry has unknown flags");
    StreamId id =
        new StreamId(
            base.millis() + items.nextInteger(item), base.sequence() + items.nextInteger(item));
    boolean shares = (flags & StreamFormat.SHARES_FIELDS) != 0;
    long fields = shares ? sharedFields : nextCount(items);
    if ((flags & StreamFormat.DELETED) != 0) {
      skip(items, shares ? fields : 2 * fields);
      deletedLeft--;
    } else {
      items.check(id.isAfter(stream.lastId()), "its entries are out of order");
      items.check(
          fields > 0 && fields <= items.remaining() / 2, "an entry has a wrong number of fields");
      append(id, (int) fields, shares ? openSharedFields() : items, items);
      liveLeft--;
    }
    long used = items.itemsRead() - start;
    items.check(items.nextInteger(item) == used, "an entry ends with another count than it has");
  }

  private void append(StreamId id, int fields, Listpack names, Listpack items) throws RdbException {
    try (EntryFields.Builder entry = stream.newEntry(2 * fields)) {
      long bytes = 0;
      for (int i = 0; i < 2 * fields; i++) {
        Bytes string = (i % 2 == 0 ? names : items).next(item).bytes();
        bytes += string.length() + 1L;
        items.check(bytes <= EntryFields.MAX_BYTES, "an entry is too large");
        entry.add(string);
      }
      stream.append(id, entry);
    }
  }

  private Listpack openSharedFields() throws RdbException {
    Listpack names = new Listpack(context.input, context.first.bytes());
    skip(names, HEAD_ITEMS);
    return names;
  }

  private long nextCount(Listpack from) throws RdbException {
    long count = from.nextInteger(item);
    from.check(count >= 0 && count <= from.remaining(), "a count is out of range");
    return count;
  }

  private void skip(Listpack from, long count) throws RdbException {
    for (long left = count; left > 0; left--) {
      from.next(item);
    }
  }
}
