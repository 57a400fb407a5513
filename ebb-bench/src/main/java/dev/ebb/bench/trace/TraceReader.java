package dev.ebb.bench.trace;

import dev.ebb.bench.client.BenchException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.Consumer;

/** Reads a trace in any of its formats, plain or compressed. */
public final class TraceReader {
  /** How a trace is written. */
  public enum Format {
    AUTO,
    KEYS,
    CSV,
    MONITOR
  }

  private TraceReader() {}

  /** Hands over each access, and returns how the file was understood, for the user to check. */
  public static String read(Path file, Format format, Consumer<Access> accesses) {
    Lines lines = null;
    try (InputStream bytes = new FileInputStream(file.toFile())) {
      lines = new Lines(bytes);
      return read(lines, format, accesses);
    } catch (BadRow bad) {
      String place = lines == null ? "" : ", line " + lines.number;
      throw new BenchException(file + place + ": " + bad.getMessage(), bad);
    } catch (IOException e) {
      throw cannotRead(file, e);
    } catch (UncheckedIOException e) {
      throw cannotRead(file, Objects.requireNonNull(e.getCause()));
    }
  }

  private static BenchException cannotRead(Path file, IOException cause) {
    String reason = Objects.requireNonNullElse(cause.getMessage(), "it ends too early");
    return new BenchException("cannot read " + file + ": " + reason, cause);
  }

  private static String read(Lines lines, Format format, Consumer<Access> accesses)
      throws IOException {
    if (format == Format.MONITOR || (format == Format.AUTO && MonitorLog.startsIn(lines.head()))) {
      return new MonitorLog(accesses).read(lines);
    }
    CsvLayout layout = format == Format.KEYS ? null : CsvLayout.find(lines, format == Format.CSV);
    return layout == null ? KeyList.read(lines, accesses) : CsvTable.read(lines, layout, accesses);
  }
}
