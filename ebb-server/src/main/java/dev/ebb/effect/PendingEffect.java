package dev.ebb.effect;

import dev.ebb.resp.ReplyWriter;
import dev.ebb.resp.Request;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Slice;
import dev.ebb.store.memory.Chunks;
import dev.ebb.store.memory.MemoryExhaustedException;
import dev.ebb.store.memory.Spool;
import dev.ebb.text.Integers;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Holds an effect's arguments, encoded, until their number is known. */
final class PendingEffect implements Effect {
  private static final int BUFFER_BYTES = 8 << 10;
  private static final int PIECE_BYTES = 64 << 10;

  /** An argument of the request that is too large to copy, and where it belongs in the spool. */
  private record Borrowed(long position, Bytes bytes) {}

  private final ReplyWriter target;
  private final Spool spool;
  private final ReplyWriter writer = new ReplyWriter(BUFFER_BYTES, this::drain);
  private final List<Borrowed> borrowed = new ArrayList<>();
  private final byte[] scratch = new byte[64];
  private final Slice scratchView = new Slice();
  private @Nullable Request request;
  private boolean moving;
  private boolean lost;
  private int count;

  PendingEffect(Chunks buffers, ReplyWriter target) {
    this.spool = new Spool(buffers);
    this.target = target;
  }

  /** Starts an effect of a request, or with null one that nobody wants, which takes nothing in. */
  Effect begin(@Nullable Request request) {
    this.request = request;
    return this;
  }

  boolean isEmpty() {
    return count == 0;
  }

  @Override
  public Effect argument(int index) {
    if (request == null) {
      return this;
    }
    Bytes argument = request.argument(index);
    if (argument.length() <= PIECE_BYTES || argument instanceof Slice) {
      return add(argument);
    }
    writer.flush();
    borrowed.add(new Borrowed(spool.size(), argument));
    count++;
    return this;
  }

  @Override
  public Effect add(Bytes bytes) {
    if (request != null) {
      writer.bulk(bytes);
      count++;
    }
    return this;
  }

  @Override
  public Effect add(String word) {
    if (request == null || word.length() > scratch.length) {
      return request == null ? this : add(Bytes.ofLatin1(word));
    }
    for (int i = 0; i < word.length(); i++) {
      scratch[i] = (byte) word.charAt(i);
    }
    return add(scratchView.wrap(scratch, 0, word.length()));
  }

  @Override
  public Effect add(long number) {
    return request == null
        ? this
        : add(scratchView.wrap(scratch, 0, Integers.format(number, scratch, 0)));
  }

  private void drain(Slice bytes) {
    if (moving) {
      if (!lost) {
        target.raw(bytes);
      }
      return;
    }
    try {
      spool.append(bytes);
    } catch (MemoryExhaustedException e) {
      // The change may be half made, so the command has to go on.
      lost = true;
    }
  }

  /**
   * Writes the effect out. Returns false, and writes nothing, if there was no memory to hold it.
   */
  boolean moveToTarget() {
    boolean whole = !lost;
    if (whole) {
      target.array(count);
      long moved = 0;
      for (int i = 0; i < borrowed.size(); i++) {
        moveSpooled(borrowed.get(i).position() - moved);
        moved = borrowed.get(i).position();
        target.bulk(borrowed.get(i).bytes());
      }
      moveSpooled(spool.size());
    }
    moving = true;
    writer.flush();
    moving = false;
    lost = false;
    spool.clear();
    borrowed.clear();
    count = 0;
    return whole;
  }

  private void moveSpooled(long bytes) {
    for (long left = bytes; left > 0; left -= PIECE_BYTES) {
      int piece = (int) Math.min(PIECE_BYTES, left);
      target.raw(spool.view(0, piece));
      spool.skip(piece);
    }
  }
}
