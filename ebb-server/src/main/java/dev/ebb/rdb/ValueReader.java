package dev.ebb.rdb;

import java.io.IOException;

/** Reads one value into a temporary value, in steps of a row or a piece of a long string. */
interface ValueReader {
  /** Takes a step. Returns whether the value is complete; an empty one does not exist. */
  boolean finish() throws IOException;
}
