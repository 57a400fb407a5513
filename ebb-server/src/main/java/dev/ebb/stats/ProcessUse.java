package dev.ebb.stats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * What the process uses, as Linux reports it under {@code /proc}. The JVM's management classes know
 * no resident size, and loading them would add to it.
 */
public final class ProcessUse {
  /** Processor time in user and in kernel mode. */
  public record CpuSeconds(double user, double system) {
    static final CpuSeconds NONE = new CpuSeconds(0, 0);

    CpuSeconds minus(CpuSeconds earlier) {
      return new CpuSeconds(user - earlier.user, system - earlier.system);
    }
  }

  private static final String RESIDENT = "\nVmRSS:";

  /** Field 14, counted from the blank after the program's name, which may hold blanks itself. */
  private static final int USER_TICKS = 12;

  private static final double TICKS_PER_SECOND = 100;

  private ProcessUse() {}

  public static Optional<Long> residentBytes() {
    return read("self/status")
        .filter(text -> text.contains(RESIDENT))
        .map(text -> text.substring(text.indexOf(RESIDENT) + RESIDENT.length()))
        .map(rest -> Long.parseLong(rest.substring(0, rest.indexOf("kB")).strip()) << 10);
  }

  public static Optional<CpuSeconds> cpuSeconds() {
    return cpuSecondsIn("self/stat");
  }

  public static Optional<CpuSeconds> cpuSecondsOfThisThread() {
    return cpuSecondsIn("thread-self/stat");
  }

  private static Optional<CpuSeconds> cpuSecondsIn(String file) {
    return read(file)
        .map(text -> text.substring(text.lastIndexOf(')') + 1).split(" ", USER_TICKS + 3))
        .map(
            fields -> new CpuSeconds(seconds(fields[USER_TICKS]), seconds(fields[USER_TICKS + 1])));
  }

  private static double seconds(String ticks) {
    return Double.parseDouble(ticks) / TICKS_PER_SECOND;
  }

  /** INFO is too rare to be compiled, and an interpreted regex would take a millisecond on this. */
  private static Optional<String> read(String file) {
    try {
      return Optional.of(Files.readString(Path.of("/proc", file), ISO_8859_1));
    } catch (IOException notLinux) {
      return Optional.empty();
    }
  }
}
