package dev.ebb.resp;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Slice;
import dev.ebb.store.memory.Chunks;

/**
 * A request too large to parse in one piece. It is collected off the heap as its bytes arrive, so
 * an announced length reserves nothing.
 */
public final class SpooledRequest implements Request {
  private static final int AWAITING_HEADER = -1;

  private final SpooledArguments arguments;
  private final Slice piece = new Slice();
  private int count = AWAITING_HEADER;
  private int arrived;
  private boolean dropped;
  private int missingBytes = AWAITING_HEADER;

  public SpooledRequest(Chunks buffers) {
    arguments = new SpooledArguments(buffers);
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
        if (!dropped) {
          arguments.announce(missingBytes);
        }
      }
      return next;
    }
    if (missingBytes > 0 && at < end) {
      int taken = Math.min(missingBytes, end - at);
      if (!dropped) {
        arguments.append(piece.wrap(input, at, taken));
      }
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

  /** What has been announced and has not arrived. */
  public long missingBytes() {
    return Math.max(0, missingBytes);
  }

  /** Frees what has come, and only looks for the request's end from here on. */
  public void drop() {
    dropped = true;
    release();
  }

  public boolean isDropped() {
    return dropped;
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
    return arguments.get(argument);
  }

  @Override
  public long byteCount() {
    return arguments.byteCount();
  }

  @Override
  public long knownHash(int argument) {
    return UNKNOWN_HASH;
  }

  /** Frees the request's memory. */
  public void release() {
    arguments.release();
  }
}
