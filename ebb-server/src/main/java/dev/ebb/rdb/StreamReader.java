package dev.ebb.rdb;

import dev.ebb.store.type.Producers;
import dev.ebb.store.type.StreamId;
import dev.ebb.store.type.StreamValue;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads a stream in the {@link StreamFormat}. */
final class StreamReader implements ValueReader {
  /** What comes next. */
  private enum Part {
    NODE,
    GROUP,
    PRODUCER,
    IDEMPOTENT_ID,
    END
  }

  private final ReadContext context;
  private final RdbInput input;
  private final Encoding encoding;
  private final StreamValue stream;
  private Part part = Part.NODE;
  private @Nullable ValueReader inner;
  private long partsLeft;
  private long idsLeft;

  StreamReader(ReadContext context, Encoding encoding) throws IOException {
    this.context = context;
    this.input = context.input;
    this.encoding = encoding;
    this.stream = context.temporary.stream();
    this.partsLeft = input.count();
    stream.create();
  }

  @Override
  public boolean finish() throws IOException {
    if (inner != null) {
      inner = inner.finish() ? null : inner;
    } else if (partsLeft == 0) {
      endParts();
    } else if (part == Part.PRODUCER) {
      readProducer();
    } else if (part == Part.IDEMPOTENT_ID) {
      readIdempotentId();
    } else {
      inner =
          part == Part.NODE
              ? new StreamNodeReader(context)
              : new StreamGroupReader(context, encoding);
      partsLeft--;
    }
    return part == Part.END;
  }

  private void endParts() throws IOException {
    if (part == Part.NODE) {
      readCounters();
      part = Part.GROUP;
      partsLeft = input.count();
    } else if (part == Part.PRODUCER) {
      stream.producers().setTotals(input.length(), input.length());
      part = Part.END;
    } else if (StreamFormat.has(encoding, Encoding.IDEMPOTENT_STREAM)) {
      stream
          .producers()
          .configure(readLimit(Producers.MOST_SECONDS), readLimit(Producers.MOST_MAX_SIZE));
      part = Part.PRODUCER;
      partsLeft = input.count();
    } else {
      part = Part.END;
    }
  }

  private void readCounters() throws IOException {
    if (input.length() != stream.size()) {
      throw input.fault("a stream has another number of entries than it states");
    }
    StreamId lastId = StreamFormat.readId(input);
    if (lastId.isBefore(stream.lastId())) {
      throw input.fault("a stream has an entry after its last ID");
    }
    stream.setLastId(lastId);
    if (StreamFormat.has(encoding, Encoding.COUNTED_STREAM)) {
      StreamFormat.readId(input); // The first ID, which the entries tell too.
      stream.setMaxDeletedId(StreamFormat.readId(input));
      stream.setEntriesAdded(input.length());
      if (Long.compareUnsigned(stream.entriesAdded(), stream.size()) < 0) {
        throw input.fault("a stream has more entries than were ever added to it");
      }
    }
  }

  private long readLimit(long most) throws IOException {
    long limit = input.length();
    if (limit < 1 || limit > most) {
      throw input.fault("a stream's limit for idempotent IDs is out of range");
    }
    return limit;
  }

  private void readProducer() throws IOException {
    if (context.first.finish()) {
      idsLeft = input.count();
      if (idsLeft > stream.producers().maxSize()) {
        throw input.fault("a producer has more idempotent IDs than its stream allows");
      }
      part = Part.IDEMPOTENT_ID;
    }
  }

  private void readIdempotentId() throws IOException {
    if (idsLeft == 0) {
      context.first.clear();
      part = Part.PRODUCER;
      partsLeft--;
    } else if (context.second.finish()) {
      // An ID may well come twice: one that has lapsed stays for a while beside its successor.
      stream
          .producers()
          .add(context.first.bytes(), context.second.bytes(), StreamFormat.readId(input));
      context.second.clear();
      idsLeft--;
    }
  }
}
