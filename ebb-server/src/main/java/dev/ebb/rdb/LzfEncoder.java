package dev.ebb.rdb;

import com.ning.compress.BufferRecycler;
import com.ning.compress.lzf.ChunkEncoder;
import com.ning.compress.lzf.LZFChunk;
import com.ning.compress.lzf.util.ChunkEncoderFactory;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Slice;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Compresses strings of up to 64 KB. A longer one stays as it is: its compressed length comes first
 * in the file, so it would have to be held whole, or compressed twice.
 */
final class LzfEncoder {
  /** The most that the mark and the second length of a compressed string take. */
  private static final int OVERHEAD_BYTES = 6;

  /** The library's table of recent sequences has this size, however short the input. */
  private static final int TABLE_SLOTS = 16 << 10;

  private final Slice result = new Slice();
  private @Nullable ChunkEncoder encoder;
  private byte[] plain = {};
  private byte[] chunk = {};

  /** A view that the next call overwrites, or null if nothing is gained. */
  @Nullable Bytes compress(Bytes string) {
    int length = string.length();
    if (length > LZFChunk.MAX_CHUNK_LEN) {
      return null;
    }
    if (encoder == null || length > plain.length) {
      plain = new byte[Math.min(2 * length, LZFChunk.MAX_CHUNK_LEN)];
      chunk = new byte[LZFChunk.MAX_HEADER_LEN + plain.length + plain.length / 16 + 2];
      release();
      encoder = ChunkEncoderFactory.safeNonAllocatingInstance(plain.length, withEmptyTable());
    }
    string.copyTo(0, plain, 0, length);
    // Behind its header, the library's chunk is plain LZF.
    int start = LZFChunk.HEADER_LEN_COMPRESSED;
    int end = encoder.appendEncodedIfCompresses(plain, 1, 0, length, chunk, 0);
    boolean gains = end >= 0 && end - start + OVERHEAD_BYTES <= length;
    return gains ? result.wrap(chunk, start, end - start) : null;
  }

  /** What another value has left in the table could change this one's bytes. */
  private static BufferRecycler withEmptyTable() {
    BufferRecycler recycler = BufferRecycler.instance();
    int[] table = recycler.allocEncodingHash(TABLE_SLOTS);
    Arrays.fill(table, 0);
    recycler.releaseEncodingHash(table);
    return recycler;
  }

  /** Leaves the table to this thread's next encoder. */
  void release() {
    if (encoder != null) {
      encoder.close();
      encoder = null;
    }
  }
}
