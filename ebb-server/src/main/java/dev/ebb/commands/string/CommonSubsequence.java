package dev.ebb.commands.string;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Pieces;
import dev.ebb.store.memory.Chunks;
import dev.ebb.store.memory.Spool;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Finds a longest common subsequence by the textbook table, in which cell (i, j) is the answer's
 * length for the first i bytes of one string and the first j of the other.
 *
 * <p>The rows run along the shorter string, and only the latest is kept. What the way back needs of
 * a cell is one bit, whether to drop a byte of the first string or of the second, and those bits
 * wait off the heap.
 */
final class CommonSubsequence implements AutoCloseable {
  /** Bytes that are adjacent in both strings. */
  record Run(int startInFirst, int startInSecond, int length) {}

  private static final int PENDING_BYTES = 4096;

  private final Bytes longer;
  private final byte[] shorter;
  private final boolean firstIsLonger;
  private final Spool turns;
  private final byte[] pending = new byte[PENDING_BYTES];
  private int pendingBits;

  /** The shorter string is copied to the heap, so the caller must bound the table's size. */
  CommonSubsequence(Bytes first, Bytes second, Chunks buffers) {
    firstIsLonger = first.length() >= second.length();
    longer = firstIsLonger ? first : second;
    shorter = (firstIsLonger ? second : first).toArray();
    turns = new Spool(buffers);
  }

  /** The runs of the subsequence, from the last to the first. */
  List<Run> runs() {
    List<Run> runs = new ArrayList<>();
    if (shorter.length == 0) {
      return runs;
    }
    fillTable();
    int row = longer.length();
    int column = shorter.length;
    while (row > 0 && column > 0) {
      int length = 0;
      while (row > 0 && column > 0 && longer.byteAt(row - 1) == shorter[column - 1]) {
        row--;
        column--;
        length++;
      }
      if (length > 0) {
        runs.add(firstIsLonger ? new Run(row, column, length) : new Run(column, row, length));
      } else if (leadsUp(row, column)) {
        row--;
      } else {
        column--;
      }
    }
    return runs;
  }

  private void fillTable() {
    int[] lengths = new int[shorter.length];
    Pieces.forEach(
        longer,
        (array, offset, count) -> {
          for (int i = 0; i < count; i++) {
            fillRow(lengths, array[offset + i]);
          }
        });
    turns.append(Bytes.of(pending));
  }

  private void fillRow(int[] lengths, byte rowByte) {
    // A tie drops a byte of the second string, which picks the same subsequence as Redis.
    int tieBias = firstIsLonger ? 0 : 1;
    int diagonal = 0;
    int left = 0;
    for (int column = 0; column < lengths.length; column++) {
      int up = lengths[column];
      note(up + tieBias > left);
      left = rowByte == shorter[column] ? diagonal + 1 : Math.max(up, left);
      lengths[column] = left;
      diagonal = up;
    }
  }

  private void note(boolean leadsUp) {
    pending[pendingBits >>> 3] |= (byte) ((leadsUp ? 1 : 0) << (pendingBits & 7));
    if (++pendingBits == PENDING_BYTES * Byte.SIZE) {
      turns.append(Bytes.of(pending));
      Arrays.fill(pending, (byte) 0);
      pendingBits = 0;
    }
  }

  private boolean leadsUp(int row, int column) {
    long cell = (row - 1L) * shorter.length + column - 1;
    return (turns.view(cell >>> 3, 1).byteAt(0) >>> (int) (cell & 7) & 1) != 0;
  }

  @Override
  public void close() {
    turns.clear();
  }
}
