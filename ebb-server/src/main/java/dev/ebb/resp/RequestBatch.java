package dev.ebb.resp;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Slice;
import dev.ebb.text.Words;
import java.util.Arrays;
import java.util.List;

/**
 * Parses the whole requests at the start of an array, without copying or allocating, so that their
 * keys can be prefetched together. As a {@link Request}, it stands for the one last selected.
 */
public final class RequestBatch implements Request {
  public static final int MAX_REQUESTS = 64;

  private static final int REUSED_VIEWS = 16;

  private final FrameHeaders headers;
  private final Slice[] views = new Slice[REUSED_VIEWS];

  // For each request, and one past the last: its first argument, and where its bytes start.
  private final int[] firstArguments = new int[MAX_REQUESTS + 1];
  private final int[] starts = new int[MAX_REQUESTS + 1];

  private int[] offsets = new int[4 * MAX_REQUESTS];
  private int[] lengths = new int[offsets.length];
  private long[] hashes = new long[offsets.length];
  private byte[] array = {};
  private int size;
  private int selected;
  private int first;

  public RequestBatch(FrameHeaders headers) {
    this.headers = headers;
    Arrays.setAll(views, unused -> new Slice());
  }

  /**
   * Parses {@code input[from, end)}. A request may have no arguments, as a blank line does.
   *
   * @throws ProtocolException only for the first request, so that those before a fault still run
   */
  public void parse(byte[] input, int from, int end) throws ProtocolException {
    size = 0;
    starts[0] = from;
    array = input;
    if (from < end && input[from] != '*') {
      parseInline(input, from, end);
      return;
    }
    try {
      for (int at = from; size < MAX_REQUESTS && at < end && input[at] == '*'; ) {
        at = parseFrame(input, at, end);
        if (at == FrameHeaders.INCOMPLETE) {
          return;
        }
        starts[++size] = at;
      }
    } catch (ProtocolException fault) {
      if (size == 0) {
        throw fault;
      }
    }
  }

  private int parseFrame(byte[] input, int from, int end) throws ProtocolException {
    int at = headers.readCount(input, from, end);
    if (at == FrameHeaders.INCOMPLETE) {
      return at;
    }
    int argument = firstArguments[size];
    for (int left = headers.value(); left > 0; left--) {
      int length = FrameHeaders.shortLength(input, at, end);
      if (length > 0) {
        at = FrameHeaders.afterShortLine(at, length);
      } else {
        at = headers.readLength(input, at, end);
        length = headers.value();
      }
      if (at == FrameHeaders.INCOMPLETE || end - at - 2 < length) {
        return FrameHeaders.INCOMPLETE;
      }
      FrameHeaders.expectLineEnd(input, at + length);
      setArgument(argument++, at, length);
      at += length + 2;
    }
    firstArguments[size + 1] = argument;
    return at;
  }

  private void parseInline(byte[] input, int from, int end) throws ProtocolException {
    int newline = from;
    while (newline < end && input[newline] != '\n') {
      newline++;
    }
    if (newline - from > FrameHeaders.MAX_LINE_BYTES) {
      throw new ProtocolException("too big inline request");
    }
    if (newline == end) {
      return;
    }
    List<byte[]> words;
    try {
      words = Words.split(input, from, newline);
    } catch (Words.UnbalancedQuotesException e) {
      throw new ProtocolException("unbalanced quotes in request");
    }
    array = new byte[newline - from];
    int at = 0;
    for (int i = 0; i < words.size(); i++) {
      byte[] word = words.get(i);
      System.arraycopy(word, 0, array, at, word.length);
      setArgument(i, at, word.length);
      at += word.length;
    }
    size = 1;
    firstArguments[1] = words.size();
    starts[1] = newline + 1;
  }

  private void setArgument(int argument, int offset, int length) {
    if (argument == offsets.length) {
      offsets = Arrays.copyOf(offsets, 2 * argument);
      lengths = Arrays.copyOf(lengths, 2 * argument);
      hashes = Arrays.copyOf(hashes, 2 * argument);
    }
    offsets[argument] = offset;
    lengths[argument] = length;
    hashes[argument] = UNKNOWN_HASH;
  }

  /** The number of whole requests found. */
  public int size() {
    return size;
  }

  /** Where a request starts in the input; for {@link #size()}, where the last one ends. */
  public int start(int request) {
    return starts[request];
  }

  public void select(int request) {
    selected = request;
    first = firstArguments[request];
  }

  @Override
  public int count() {
    return firstArguments[selected + 1] - first;
  }

  @Override
  public Bytes argument(int index) {
    Slice view = index < REUSED_VIEWS ? views[index] : new Slice();
    return view.wrap(array, offsets[first + index], lengths[first + index]);
  }

  @Override
  public long byteCount() {
    return (long) starts[selected + 1] - starts[selected];
  }

  @Override
  public long knownHash(int index) {
    return hashes[first + index];
  }

  public void rememberHash(int index, long hash) {
    hashes[first + index] = hash;
  }
}
