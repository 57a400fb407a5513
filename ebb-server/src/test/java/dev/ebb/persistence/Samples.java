package dev.ebb.persistence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testing.Resp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Scripts of inline commands that make data of every kind, and the files that Ebb made of them. */
final class Samples {
  static final Path FOLDER = Path.of("src/test/resources/dev/ebb/persistence");
  static final int OLDEST_VERSION = 11;
  static final int NEWEST_VERSION = 14;

  private Samples() {}

  /** All that this version of the format can hold. */
  static String upTo(int version) throws IOException {
    String older = version > OLDEST_VERSION ? upTo(version - 1) : "";
    return older + Files.readString(FOLDER.resolve("version-" + version + ".txt"));
  }

  /** Changes to that data, which are not logged as they came. */
  static String changes() throws IOException {
    return Files.readString(FOLDER.resolve("log.txt"));
  }

  /** Values past the limits of the compact encodings, and of one command in a rewritten log. */
  static String large(boolean withFieldDeadlines) {
    String each =
        """
        RPUSH large-list element-# #
        SADD large-set member-#
        SADD large-integers #
        ZADD large-zset #.25 member-#
        HSET large-hash field-# #
        XADD large-stream #-1 field value-#
        SET key-# # PXAT 9000000000#
        """
            + (withFieldDeadlines
                ? "HSETEX large-timed PXAT 9000000000# FIELDS 1 timed-# v\nHSET large-timed # v\n"
                : "");
    return IntStream.range(100, 700)
            .mapToObj(i -> each.replace("#", "" + i))
            .collect(Collectors.joining())
        + "SETRANGE large-string 200000 x\nRPUSH large-list %s\n".formatted("long".repeat(9_000));
  }

  static void assertSucceeded(List<Object> replies) {
    assertThat(replies).noneMatch(reply -> reply instanceof Resp.Line line && line.type() == '-');
  }
}
