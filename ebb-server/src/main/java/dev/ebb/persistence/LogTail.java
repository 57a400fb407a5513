package dev.ebb.persistence;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.OptionalLong;

/**
 * Tells a torn end of a log from a damaged length. In both, a command reaches beyond the end of the
 * file. A crash leaves nothing behind that command, but after a damaged length the log goes on. A
 * value may hold the text of a command too, so only a run of them that lasts to the end counts.
 */
final class LogTail {
  private static final int END = -1;
  private static final int MAX_DIGITS = 18;

  private enum Frame {
    WHOLE,
    UNFINISHED,
    MALFORMED
  }

  private final InputStream input;
  private final long size;

  /** The offset of {@link #next}. */
  private long position;

  private int next;

  private LogTail(FileChannel file, long offset) throws IOException {
    input = new BufferedInputStream(Channels.newInputStream(file.position(offset)));
    size = file.size();
    position = offset;
    next = input.read();
  }

  /** Where commands go on behind the first unfinished one after this offset, if they do. */
  static OptionalLong resumption(FileChannel file, long offset) throws IOException {
    return new LogTail(file, offset).findResumption();
  }

  private OptionalLong findResumption() throws IOException {
    skipWholeFrames();
    while (next != END) {
      if (take('\n') && next == '*') {
        long start = position;
        if (readFrame() == Frame.WHOLE && skipWholeFrames() == Frame.UNFINISHED) {
          return OptionalLong.of(start);
        }
      } else if (next != '\n') {
        advance();
      }
    }
    return OptionalLong.empty();
  }

  private Frame skipWholeFrames() throws IOException {
    Frame frame = Frame.WHOLE;
    while (frame == Frame.WHOLE) {
      frame = next == '#' ? skipAnnotation() : readFrame();
    }
    return frame;
  }

  private Frame skipAnnotation() throws IOException {
    while (next != END && next != '\n') {
      advance();
    }
    return take('\n') ? Frame.WHOLE : Frame.UNFINISHED;
  }

  /** A length that reaches beyond the end is not followed. */
  private Frame readFrame() throws IOException {
    long arguments = readHeader('*');
    if (arguments < 1) {
      return brokenOff();
    }
    for (long i = 0; i < arguments; i++) {
      long length = readHeader('$');
      if (length > size - position) {
        return Frame.UNFINISHED;
      }
      if (length < 0 || !skip(length) || !take('\r') || !take('\n')) {
        return brokenOff();
      }
    }
    return Frame.WHOLE;
  }

  /** A loss of power can leave zeros where the end was. */
  private Frame brokenOff() {
    return next == END || next == 0 ? Frame.UNFINISHED : Frame.MALFORMED;
  }

  /** Returns the header's number, or -1. */
  private long readHeader(char type) throws IOException {
    if (!take(type)) {
      return -1;
    }
    long number = 0;
    int digits = 0;
    for (; next >= '0' && next <= '9' && digits < MAX_DIGITS; digits++) {
      number = 10 * number + next - '0';
      advance();
    }
    return digits > 0 && take('\r') && take('\n') ? number : -1;
  }

  private boolean take(char expected) throws IOException {
    return next == expected && skip(1);
  }

  private void advance() throws IOException {
    skip(1);
  }

  /** Returns false if the file does not have that many bytes left. */
  private boolean skip(long count) throws IOException {
    if (count > size - position) {
      return false;
    }
    if (count > 0) {
      input.skipNBytes(count - 1);
      position += count;
      next = input.read();
    }
    return true;
  }
}
