package dev.ebb.resp;

import dev.ebb.store.memory.Chunks;
import dev.ebb.store.memory.Spool;

/**
 * Replies that are written before their place in the output is reached, such as the elements of an
 * array whose length is not yet known. They wait off the heap, so it must be closed.
 */
public final class DeferredReply implements AutoCloseable {
  private static final int BUFFER_BYTES = 2048;
  private static final int PIECE_BYTES = 1 << 16;

  private final Spool spool;
  private final ReplyWriter writer;

  public DeferredReply(Chunks buffers, boolean resp3) {
    spool = new Spool(buffers);
    writer = new ReplyWriter(BUFFER_BYTES, spool::append);
    writer.useResp3(resp3);
  }

  public ReplyWriter writer() {
    return writer;
  }

  /** Moves all that has been written to the end of another writer. */
  public void moveTo(ReplyWriter target) {
    writer.flush();
    while (!spool.isEmpty()) {
      int count = (int) Math.min(PIECE_BYTES, spool.size());
      target.raw(spool.view(0, count));
      spool.skip(count);
    }
  }

  @Override
  public void close() {
    spool.clear();
  }
}
