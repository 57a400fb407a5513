package dev.ebb.bench.trace;

import dev.ebb.bench.trace.CsvLayout.Column;
import dev.ebb.bench.trace.CsvLayout.Field;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** A trace with one access a row. */
final class CsvTable {
  private final CsvLayout layout;
  private final Cells cells;

  /** A row may leave out its last cells, but only if they are a TTL or are not read. */
  private final int leastWidth;

  private CsvTable(CsvLayout layout) {
    this.layout = layout;
    this.cells = new Cells(layout.delimiter());
    this.leastWidth =
        layout.columns().entrySet().stream()
            .filter(column -> column.getKey() != Field.TTL)
            .mapToInt(column -> column.getValue().index() + 1)
            .max()
            .orElseThrow();
  }

  static String read(Lines lines, CsvLayout layout, Consumer<Access> accesses) throws IOException {
    var table = new CsvTable(layout);
    lines.number = layout.skippedLines();
    try (CSVParser parser =
        CsvLayout.format(layout.delimiter())
            .builder()
            .setIgnoreEmptyLines(false) // so that a fault is on the line after the last good row
            .get()
            .parse(lines.after(layout.skippedLines()))) {
      for (CSVRecord record : parser) {
        lines.number = layout.skippedLines() + parser.getCurrentLineNumber();
        List<String> row = List.of(record.values());
        // Files that were joined repeat their header.
        if (filledWidth(row) > 0 && !row.equals(layout.header())) {
          accesses.accept(table.accessOf(row));
        }
      }
    } catch (UncheckedIOException e) {
      if (!(e.getCause() instanceof CSVException)) {
        throw e;
      }
      lines.number++;
      throw new BadRow("a quote is not closed at the end of its cell");
    }
    return layout.describe();
  }

  private static int filledWidth(List<String> row) {
    int width = row.size();
    while (width > 0 && row.get(width - 1).isEmpty()) {
      width--;
    }
    return width;
  }

  private Access accessOf(List<String> row) {
    if (row.size() < leastWidth || filledWidth(row) > layout.width()) {
      throw new BadRow("expected " + layout.width() + " cells, and found " + row.size());
    }
    String key = cell(row, Field.KEY);
    if (key.isEmpty()) {
      throw new BadRow("the key is empty");
    }
    return new Access(
        has(Field.TIME) ? cells.millis(cell(row, Field.TIME), scale(Field.TIME)) : 0,
        has(Field.OPERATION) ? Cells.kind(cell(row, Field.OPERATION)) : Access.Kind.READ,
        0,
        key,
        cells.valueBytes(cell(row, Field.SIZE)),
        has(Field.TTL) ? cells.ttlMillis(cell(row, Field.TTL), scale(Field.TTL)) : Access.NO_TTL);
  }

  private boolean has(Field field) {
    return layout.columns().containsKey(field);
  }

  private int scale(Field field) {
    return Objects.requireNonNull(layout.columns().get(field)).scale();
  }

  private String cell(List<String> row, Field field) {
    Column column = layout.columns().get(field);
    return column == null || column.index() >= row.size() ? "" : row.get(column.index());
  }
}
