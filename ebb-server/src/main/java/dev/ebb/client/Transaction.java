package dev.ebb.client;

import dev.ebb.resp.Request;
import dev.ebb.resp.SpooledArguments;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.memory.Chunks;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * The requests that a client has queued since MULTI. They lie off the heap as one list: for each, a
 * header with its argument count (4 bytes) and byte count (8), and then its arguments.
 */
public final class Transaction {
  private static final int HEADER_BYTES = Integer.BYTES + Long.BYTES;

  private final SpooledArguments queue;
  private int size;
  private long demandBytes;
  private long bookkeepingBytes;
  private boolean outgrowsRequests;
  private boolean spoiled;

  Transaction(Chunks buffers) {
    queue = new SpooledArguments(buffers);
  }

  /** Queues a request that may add {@code demandBytes} to the data, or if it outgrows that more. */
  public void add(Request request, long demandBytes, boolean outgrows) {
    if (spoiled) {
      return;
    }
    var header = ByteBuffer.allocate(HEADER_BYTES).putInt(request.count());
    queue.add(Bytes.of(header.putLong(request.byteCount()).array()));
    queue.addAll(request);
    size++;
    outgrowsRequests |= outgrows;
    this.demandBytes += demandBytes;
  }

  public void forEach(Consumer<Request> action) {
    anyMatch(
        request -> {
          action.accept(request);
          return false;
        });
  }

  public boolean anyMatch(Predicate<Request> test) {
    long next = 0;
    for (int i = 0; i < size; i++) {
      ByteBuffer header = ByteBuffer.wrap(queue.get(next).toArray());
      Request request = queue.asRequest(next + 1, header.getInt(), header.getLong());
      next += 1 + request.count();
      if (test.test(request)) {
        return true;
      }
    }
    return false;
  }

  /** The number of requests. */
  public int size() {
    return size;
  }

  /** Roughly the most that all requests together add to the data. */
  public long demandBytes() {
    return demandBytes;
  }

  /** Notes what a request adds that {@code maxmemory} never refuses, such as a deadline. */
  public void addBookkeeping(long bytes) {
    bookkeepingBytes += bytes;
  }

  public long bookkeepingBytes() {
    return bookkeepingBytes;
  }

  /** Whether some request can add more than {@link #demandBytes}. */
  public boolean outgrowsRequests() {
    return outgrowsRequests;
  }

  public long heldBytes() {
    return queue.byteCount();
  }

  /** Notes that a request was refused, after which none may run. */
  public void spoil() {
    spoiled = true;
  }

  public boolean isSpoiled() {
    return spoiled;
  }

  public void release() {
    queue.release();
  }
}
