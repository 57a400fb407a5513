package dev.ebb.rdb;

import java.io.IOException;

/** The input is damaged, or holds something that Ebb cannot. The message has place and cause. */
public final class RdbException extends IOException {
  RdbException(long offset, String cause) {
    super("at offset " + offset + ": " + cause);
  }
}
