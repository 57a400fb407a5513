package dev.ebb.store.value;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.memory.Chunks;
import dev.ebb.store.memory.Memory;

/**
 * Strings that are too long for a record, as trees of chunks. A change touches only the leaves that
 * it covers. A string is named by a {@code long}:
 *
 * <pre>
 * bits 63..32   length
 *      31..0    root: handles of up to 1023 branches
 *                 branch: handles of up to 1023 leaves
 *                   leaf: up to 4092 bytes
 * </pre>
 *
 * Every chunk but the last of its kind is full, so the length alone gives the tree's shape.
 */
public final class ChunkedStrings {
  /** The empty string, which holds no memory. */
  public static final long EMPTY = 0;

  private static final int LEAF_BYTES = Chunks.FULL_BYTES;
  private static final int FAN_OUT = Chunks.FULL_BYTES / Integer.BYTES;
  private static final int LEAVES_PER_STEP = 64;

  private final Chunks chunks;
  private final Memory memory;
  private final Garbage garbage;

  public ChunkedStrings(Chunks chunks, Garbage garbage) {
    this.chunks = chunks;
    this.memory = chunks.pool().memory();
    this.garbage = garbage;
  }

  public static int length(long string) {
    return (int) (string >>> Integer.SIZE);
  }

  private static int root(long string) {
    return (int) string;
  }

  private static long named(int root, int length) {
    return (long) length << Integer.SIZE | Integer.toUnsignedLong(root);
  }

  /** The bytes that a string of this length holds. */
  public static long footprint(long length) {
    long leaves = piecesOf(length, LEAF_BYTES);
    long branches = piecesOf(leaves, FAN_OUT);
    return rowFootprint(length)
        + rowFootprint(leaves * Integer.BYTES)
        + rowFootprint(branches * Integer.BYTES);
  }

  private static long rowFootprint(long bytes) {
    int rest = (int) (bytes % LEAF_BYTES);
    return bytes / LEAF_BYTES * Chunks.footprint(LEAF_BYTES)
        + (rest == 0 ? 0 : Chunks.footprint(rest));
  }

  private static int piecesOf(long total, int perPiece) {
    return (int) ((total + perPiece - 1) / perPiece);
  }

  public long create(Bytes content) {
    return write(EMPTY, 0, content);
  }

  /**
   * Overwrites or extends a string from {@code offset} on, filling any gap with zeros. Returns the
   * string's new name.
   */
  public long write(long string, int offset, Bytes content) {
    int oldLength = length(string);
    long result = extend(string, offset + content.length());
    for (int at = oldLength; at < offset; ) {
      int count = Math.min(LEAF_BYTES - at % LEAF_BYTES, offset - at);
      memory.zero(addressToChange(result, at), count);
      at += count;
    }
    for (int done = 0; done < content.length(); ) {
      int count = Math.min(LEAF_BYTES - (offset + done) % LEAF_BYTES, content.length() - done);
      memory.write(addressToChange(result, offset + done), content, done, count);
      done += count;
    }
    return result;
  }

  private long extend(long string, int length) {
    int oldLength = length(string);
    if (length <= oldLength) {
      return string;
    }
    chunks.pool().require(footprint(length) - footprint(oldLength));
    int oldLeaves = piecesOf(oldLength, LEAF_BYTES);
    int oldBranches = piecesOf(oldLeaves, FAN_OUT);
    int leaves = piecesOf(length, LEAF_BYTES);
    int branches = piecesOf(leaves, FAN_OUT);
    int root = sized(root(string), branches * Integer.BYTES);
    for (int i = Math.max(0, oldBranches - 1); i < branches; i++) {
      int bytes = Math.min(FAN_OUT, leaves - i * FAN_OUT) * Integer.BYTES;
      setChild(root, i, sized(i < oldBranches ? child(root, i) : Chunks.NONE, bytes));
    }
    for (int i = Math.max(0, oldLeaves - 1); i < leaves; i++) {
      int branch = child(root, i / FAN_OUT);
      int bytes = Math.min(LEAF_BYTES, length - i * LEAF_BYTES);
      int leaf = i < oldLeaves ? child(branch, i % FAN_OUT) : Chunks.NONE;
      setChild(branch, i % FAN_OUT, sized(leaf, bytes));
    }
    return named(root, length);
  }

  private int sized(int chunk, int bytes) {
    if (chunk == Chunks.NONE) {
      return chunks.allocate(bytes);
    }
    chunks.resize(chunk, bytes);
    return chunk;
  }

  /** A view that is void once the string is discarded. */
  public Bytes view(long string) {
    return new View(string);
  }

  public void discard(long string) {
    garbage.discard(remains(string));
  }

  /** The work of freeing a string. */
  public Garbage.Sequence remains(long string) {
    return new Discarded(string);
  }

  private int child(int parent, int index) {
    return memory.getInt(chunks.address(parent) + (long) index * Integer.BYTES);
  }

  private void setChild(int parent, int index, int child) {
    memory.putInt(chunks.addressToChange(parent) + (long) index * Integer.BYTES, child);
  }

  private long address(long string, int position) {
    return chunks.address(leafAt(string, position)) + position % LEAF_BYTES;
  }

  private long addressToChange(long string, int position) {
    return chunks.addressToChange(leafAt(string, position)) + position % LEAF_BYTES;
  }

  private int leafAt(long string, int position) {
    int leaf = position / LEAF_BYTES;
    return child(child(root(string), leaf / FAN_OUT), leaf % FAN_OUT);
  }

  private final class View implements Bytes {
    private final long string;

    View(long string) {
      this.string = string;
    }

    @Override
    public int length() {
      return ChunkedStrings.length(string);
    }

    @Override
    public byte byteAt(int index) {
      return memory.getByte(address(string, index));
    }

    @Override
    public void copyTo(int from, byte[] target, int at, int count) {
      for (int done = 0; done < count; ) {
        int piece = Math.min(LEAF_BYTES - (from + done) % LEAF_BYTES, count - done);
        memory.read(address(string, from + done), target, at + done, piece);
        done += piece;
      }
    }
  }

  private final class Discarded implements Garbage.Sequence {
    private final int root;
    private final int leaves;
    private int freed;

    Discarded(long string) {
      root = root(string);
      leaves = piecesOf(length(string), LEAF_BYTES);
    }

    @Override
    public boolean freeSome() {
      freeSomeBefore(Long.MAX_VALUE);
      return freed < leaves;
    }

    @Override
    public boolean freeSomeBefore(long position) {
      int first = freed;
      long end = Math.min(position / LEAF_BYTES, Math.min(leaves, first + LEAVES_PER_STEP));
      while (freed < end) {
        int branch = child(root, freed / FAN_OUT);
        chunks.free(child(branch, freed++ % FAN_OUT));
        if (freed % FAN_OUT == 0 || freed == leaves) {
          chunks.free(branch);
        }
        if (freed == leaves) {
          chunks.free(root);
        }
      }
      return freed > first;
    }
  }
}
