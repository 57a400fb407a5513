package dev.ebb.rdb;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.type.EntryFields;
import dev.ebb.store.type.StreamId;
import dev.ebb.store.type.StreamValue;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes a stream's entries as the nodes of the {@link StreamFormat}, in steps. Their number comes
 * first, so they are counted in a walk of its own. Small entries share a node, which is put
 * together in a buffer; a large one has a node to itself, and goes out piece by piece.
 */
final class StreamNodesWriter {
  private static final int NODE_ENTRIES = 100;
  private static final int NODE_BYTES = 8 << 10;

  /** At most what a listpack adds for each entry, and for each string of a small one. */
  private static final int ENTRY_OVERHEAD = 40;

  private static final int STRING_OVERHEAD = 3;

  /** The three counts that start a node, and the 0 after its shared fields. */
  private static final int NODE_HEAD_ITEMS = 4;

  private final RdbOutput output;
  private final StreamValue stream;
  private final ListpackWriter pack;
  private final List<Bytes> sharedFields = new ArrayList<>();
  private boolean counting = true;
  private long nodes;
  private long rank;

  // Within a large entry.
  private int stringsLeft;
  private int position;
  private boolean inString;

  StreamNodesWriter(RdbOutput output, StreamValue stream) {
    this.output = output;
    this.stream = stream;
    // The shared fields are there twice.
    this.pack = new ListpackWriter(2 * NODE_BYTES + ENTRY_OVERHEAD);
  }

  boolean isDone() {
    return !counting && rank == stream.size();
  }

  /** Takes a step, and returns how many entries it looked at. */
  int step() {
    if (stringsLeft > 0) {
      continueLargeNode();
      return 1;
    }
    if (rank == stream.size()) {
      output.length(nodes);
      counting = false;
      rank = 0;
      return 1;
    }
    int small = countSmallEntries();
    if (counting) {
      nodes++;
      rank += Math.max(1, small);
    } else if (small > 0) {
      writeNode(small);
    } else {
      beginLargeNode();
    }
    return Math.max(1, small);
  }

  /** How many entries from the rank on fit in one node. */
  private int countSmallEntries() {
    int count = 0;
    long bytes = 0;
    for (boolean more = stream.seek(rank); more && count < NODE_ENTRIES; more = stream.next()) {
      EntryFields.Reader fields = stream.fields();
      bytes += ENTRY_OVERHEAD + fields.encodedBytes() + (long) STRING_OVERHEAD * fields.count();
      if (bytes > NODE_BYTES) {
        break;
      }
      count++;
    }
    return count;
  }

  private void writeNode(int entries) {
    stream.seek(rank);
    StreamId base = stream.id();
    sharedFields.clear();
    EntryFields.Reader first = stream.fields();
    for (int left = first.count(); left > 0; left -= 2) {
      sharedFields.add(Bytes.of(first.next().toArray()));
      first.next();
    }
    long items = beginNode(base, entries);
    for (int i = 0; i < entries; i++) {
      boolean shares = hasSharedFields(stream.fields());
      EntryFields.Reader fields = stream.fields();
      beginEntry(base, fields, shares);
      for (int string = 0; string < fields.count(); string++) {
        Bytes next = fields.next();
        if (!shares || string % 2 == 1) {
          pack.string(next);
        }
      }
      pack.integer(itemsOf(fields, shares));
      items += itemsOf(fields, shares) + 1;
      stream.next();
    }
    pack.end();
    pack.fillHeader(pack.size(), items);
    output.string(pack.take());
    rank += entries;
  }

  private boolean hasSharedFields(EntryFields.Reader fields) {
    boolean same = fields.count() == 2 * sharedFields.size();
    for (int i = 0; same && i < sharedFields.size(); i++) {
      same = fields.next().contentEquals(sharedFields.get(i));
      fields.next();
    }
    return same;
  }

  /** Returns the number of items so far. */
  private long beginNode(StreamId base, int entries) {
    output.length(StreamFormat.RAW_ID_BYTES);
    StreamFormat.writeRawId(output, base);
    pack.begin();
    pack.integer(entries);
    pack.integer(0);
    pack.integer(sharedFields.size());
    sharedFields.forEach(pack::string);
    pack.integer(0);
    return (long) NODE_HEAD_ITEMS + sharedFields.size();
  }

  private void beginEntry(StreamId base, EntryFields.Reader fields, boolean shares) {
    pack.integer(shares ? StreamFormat.SHARES_FIELDS : 0);
    pack.integer(stream.id().millis() - base.millis());
    pack.integer(stream.id().sequence() - base.sequence());
    if (!shares) {
      pack.integer(fields.count() / 2);
    }
  }

  /** The number with which an entry ends. */
  private static long itemsOf(EntryFields.Reader fields, boolean shares) {
    return StreamFormat.ENTRY_HEAD_ITEMS + (shares ? fields.count() / 2 : 1L + fields.count());
  }

  private void beginLargeNode() {
    stream.seek(rank);
    EntryFields.Reader fields = stream.fields();
    stringsLeft = fields.count();
    position = fields.position();
    endLargeNode(fields);
    long bytes = pack.take().length();
    for (int left = stringsLeft; left > 0; left--) {
      bytes += ListpackWriter.itemBytes(fields.next().length());
    }
    sharedFields.clear();
    long items = beginNode(stream.id(), 1) + itemsOf(fields, false) + 1;
    beginEntry(stream.id(), fields, false);
    bytes += pack.size();
    pack.fillHeader(bytes, items);
    output.length(bytes);
    output.raw(pack.take());
  }

  private void continueLargeNode() {
    stream.seek(rank);
    EntryFields.Reader fields = stream.fields();
    fields.resume(position);
    Bytes string = fields.next();
    if (!inString) {
      pack.beginString(string.length());
      output.raw(pack.take());
    }
    inString = !output.finishRaw(string);
    if (inString) {
      return;
    }
    pack.endString(string.length());
    position = fields.position();
    if (--stringsLeft == 0) {
      endLargeNode(fields);
      rank++;
    }
    output.raw(pack.take());
  }

  private void endLargeNode(EntryFields.Reader fields) {
    pack.integer(itemsOf(fields, false));
    pack.end();
  }
}
