package dev.ebb.resp;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Slice;
import dev.ebb.store.memory.Chunks;
import dev.ebb.store.memory.Spool;
import java.nio.ByteBuffer;

/**
 * A request too large to parse in one piece. It is collected off the heap as its bytes arrive, so
 * an announced length reserves nothing.
 */
public final class SpooledRequest implements Request {
  /** Each argument has a row in the index: its position (8 bytes) and its length (4). */
  private static final int ROW_BYTES = Long.BYTES + Integer.BYTES;

  /** Shorter arguments are copied to the heap when read, where the fast paths apply. */
  private static final int MAX_COPIED_BYTES = 4096;

  private static final int AWAITING_HEADER = -1;

  private final Spool content;
  private final Spool index;
  private final ByteBuffer row = ByteBuffer.allocate(ROW_BYTES);
  private final Slice piece = new Slice();
  private int count = AWAITING_HEADER;
  private int arrived;
  private int missingBytes = AWAITING_HEADER;

  public SpooledRequest(Chunks buffers) {
    content = new Spool(buffers);
    index = new Spool(buffers);
  }

  /** Takes what it can of {@code input[from, end)}, and returns the position after that. */
  public int collect(FrameHeaders headers, byte[] input, int from, int end)
      throws ProtocolException {
    int at = from;
    while (!isComplete()) {
      int next = advance(headers, input, at, end);
      if (next == FrameHeaders.INCOMPLETE) {
        break;
      }
      at = next;
    }
    return at;
  }

  private int advance(FrameHeaders headers, byte[] input, int at, int end)
      throws ProtocolException {
    if (count == AWAITING_HEADER) {
      int next = headers.readCount(input, at, end);
      count = next == FrameHeaders.INCOMPLETE ? AWAITING_HEADER : headers.value();
      return next;
    }
    if (missingBytes == AWAITING_HEADER) {
      int next = headers.readLength(input, at, end);
      if (next != FrameHeaders.INCOMPLETE) {
        missingBytes = headers.value();
        row.putLong(0, content.size()).putInt(Long.BYTES, missingBytes);
        index.append(piece.wrap(row.array(), 0, ROW_BYTES));
      }
      return next;
    }
    if (missingBytes > 0 && at < end) {
      int taken = Math.min(missingBytes, end - at);
      content.append(piece.wrap(input, at, taken));
      missingBytes -= taken;
      return at + taken;
    }
    if (end - at < 2) {
      return FrameHeaders.INCOMPLETE;
    }
    FrameHeaders.expectLineEnd(input, at);
    missingBytes = AWAITING_HEADER;
    arrived++;
    return at + 2;
  }

  public boolean isComplete() {
    return arrived == count;
  }

  @Override
  public int count() {
    return count;
  }

  @Override
  public Bytes argument(int argument) {
    index.peek((long) argument * ROW_BYTES, row.array(), 0, ROW_BYTES);
    Bytes view = content.view(row.getLong(0), row.getInt(Long.BYTES));
    return view.length() <= MAX_COPIED_BYTES ? Bytes.of(view.toArray()) : view;
  }

  @Override
  public long byteCount() {
    return content.size() + index.size();
  }

  @Override
  public long knownHash(int argument) {
    return UNKNOWN_HASH;
  }

  /** Frees the request's memory. */
  public void release() {
    content.clear();
    index.clear();
  }
}
