package dev.ebb.fuzz;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.logging.LogManager;

/** What Jazzer calls, for the target that the property {@code ebb.fuzz} names. */
public final class Fuzzer {
  private static final Target TARGET = Target.named(System.getProperty("ebb.fuzz"));

  private Fuzzer() {}

  /** Writes the target's seeds into a folder. */
  public static void main(String[] arguments) throws IOException {
    int number = 0;
    for (byte[] seed : TARGET.seeds()) {
      Files.write(Path.of(arguments[0], "seed-" + number++), seed);
    }
  }

  public static void fuzzerInitialize() {
    LogManager.getLogManager().reset();
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    TARGET.feed(input);
  }
}
