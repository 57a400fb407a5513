package dev.ebb.version;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;

/** Ebb's own version, and the Redis release whose commands it follows. */
public final class Version {
  public static final String REDIS = "8.8.0";

  private Version() {}

  /** The version in the pom, which the build writes into a resource. */
  public static String ebb() {
    try (InputStream resource = Version.class.getResourceAsStream("version.txt")) {
      return new String(Objects.requireNonNull(resource).readAllBytes(), UTF_8).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
