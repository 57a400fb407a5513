package dev.ebb.resp;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Slice;
import dev.ebb.store.memory.Chunks;
import dev.ebb.store.memory.Spool;
import java.nio.ByteBuffer;

/** A list of byte strings off the heap, which must be released. */
public final class SpooledArguments {
  /** Each argument has a row in the index: its position (8 bytes) and its length (4). */
  private static final int ROW_BYTES = Long.BYTES + Integer.BYTES;

  /** Shorter arguments are copied to the heap when read, where the fast paths apply. */
  private static final int MAX_COPIED_BYTES = 4096;

  private final Spool content;
  private final Spool index;
  private final ByteBuffer row = ByteBuffer.allocate(ROW_BYTES);
  private final Slice rowBytes = Bytes.of(row.array());

  public SpooledArguments(Chunks buffers) {
    content = new Spool(buffers);
    index = new Spool(buffers);
  }

  public void add(Bytes argument) {
    announce(argument.length());
    append(argument);
  }

  public void addAll(Request request) {
    for (int i = 0; i < request.count(); i++) {
      add(request.argument(i));
    }
  }

  /** Starts an argument whose bytes follow by {@link #append}. */
  void announce(int length) {
    row.putLong(0, content.size()).putInt(Long.BYTES, length);
    index.append(rowBytes);
  }

  void append(Bytes part) {
    content.append(part);
  }

  public Bytes get(long argument) {
    index.peek(argument * ROW_BYTES, row.array(), 0, ROW_BYTES);
    Bytes view = content.view(row.getLong(0), row.getInt(Long.BYTES));
    return view.length() <= MAX_COPIED_BYTES ? Bytes.of(view.toArray()) : view;
  }

  /** A view of {@code count} arguments in a row. */
  public Request asRequest(long first, int count, long byteCount) {
    return new View(this, first, count, byteCount);
  }

  public long byteCount() {
    return content.size() + index.size();
  }

  public void release() {
    content.clear();
    index.clear();
  }

  private record View(SpooledArguments all, long first, int count, long byteCount)
      implements Request {
    @Override
    public Bytes argument(int index) {
      return all.get(first + index);
    }

    @Override
    public long knownHash(int index) {
      return UNKNOWN_HASH;
    }
  }
}
