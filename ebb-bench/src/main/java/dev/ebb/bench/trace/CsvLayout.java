package dev.ebb.bench.trace;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/**
 * Where a table's rows start, and which column holds what.
 *
 * @param skippedLines the title and the header
 * @param header the header's cells, or none
 * @param width the most cells that a row may fill
 */
record CsvLayout(
    char delimiter, int skippedLines, List<String> header, int width, Map<Field, Column> columns) {
  /** What a column holds, and the names that it goes by, in lower case and without separators. */
  enum Field {
    TIME("time|timestamp|ts"),
    KEY("key|cachekey|keyname|objid|objectid"),
    SIZE("(?:value|obj|object)?(?:size(?:in)?(?:bytes?|b)?|bytes)"),
    OPERATION("op|operation|command|cmd"),
    TTL("ttl|timetolive");

    private final Pattern name;

    Field(String names) {
      name =
          Pattern.compile(
              "(?:" + names + ")(?:in)?(s|secs?|seconds|ms|millis|milliseconds|us|ns)?");
    }
  }

  /** One unit of a time or a TTL is 10 to the power of {@code scale} milliseconds. */
  record Column(int index, int scale) {}

  private static final int SECONDS = 3;
  private static final List<Character> DELIMITERS = List.of(',', ';', '\t', '|');
  private static final Map<Integer, List<Field>> FIELDS_BY_WIDTH =
      Map.of(
          3, List.of(Field.TIME, Field.KEY, Field.SIZE),
          4, List.of(Field.TIME, Field.KEY, Field.SIZE, Field.TTL),
          5, List.of(Field.TIME, Field.KEY, Field.SIZE, Field.OPERATION, Field.TTL));

  static CSVFormat format(char delimiter) {
    return CSVFormat.DEFAULT
        .builder()
        .setDelimiter(delimiter)
        .setIgnoreSurroundingSpaces(true)
        .setTrim(true)
        .get();
  }

  /** The layout that the first lines show, or null if they are no table and need not be. */
  static @Nullable CsvLayout find(Lines lines, boolean required) {
    List<String> head = lines.head();
    for (int line = 0; line < head.size(); line++) {
      lines.number = line + 1L;
      for (char delimiter : DELIMITERS) {
        List<String> cells = cellsOf(head.get(line), delimiter);
        CsvLayout layout = cells.size() > 1 ? fromHeader(delimiter, line, cells) : null;
        if (layout == null && isData(cells, new Cells(delimiter))) {
          layout = fromPositions(lines, delimiter, line, cells.size());
        }
        if (layout != null) {
          return layout;
        }
      }
    }
    if (required || DELIMITERS.stream().anyMatch(delimiter -> isTabular(head, delimiter))) {
      lines.number = 1;
      throw new BadRow(
          "a table needs a column named key, or else the columns time, key, size and TTL;"
              + " if each line is one key, pass --format keys");
    }
    return null;
  }

  private static List<String> cellsOf(String line, char delimiter) {
    try (CSVParser parser = CSVParser.parse(line, format(delimiter))) {
      return parser.stream().findFirst().map(CSVRecord::toList).orElse(List.of());
    } catch (IOException | UncheckedIOException notCsv) {
      return List.of();
    }
  }

  private static boolean isTabular(List<String> head, char delimiter) {
    long rows = head.stream().filter(line -> !line.isBlank()).count();
    return 10 * head.stream().filter(line -> cellsOf(line, delimiter).size() > 1).count()
        > 9 * rows;
  }

  private static @Nullable CsvLayout fromHeader(char delimiter, int line, List<String> cells) {
    var columns = new EnumMap<Field, Column>(Field.class);
    String twice = "";
    for (int index = 0; index < cells.size(); index++) {
      String name = cells.get(index).toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
      for (Field field : Field.values()) {
        Matcher matcher = field.name.matcher(name);
        if (matcher.matches()
            && columns.put(field, new Column(index, scaleOf(matcher.group(1)))) != null) {
          twice = cells.get(index);
        }
      }
    }
    if (!columns.containsKey(Field.KEY) || isData(cells, new Cells(delimiter))) {
      return null;
    }
    if (!twice.isEmpty()) {
      throw new BadRow("the column", twice, "means the same as an earlier one; rename one of them");
    }
    return new CsvLayout(delimiter, line + 1, cells, cells.size(), columns);
  }

  private static int scaleOf(@Nullable String unit) {
    return switch (unit == null ? 's' : unit.charAt(0)) {
      case 'm' -> 0;
      case 'u' -> -3;
      case 'n' -> -6;
      default -> SECONDS;
    };
  }

  private static boolean isData(List<String> row, Cells cells) {
    return row.size() >= 3 && cells.isTime(row.get(0)) && cells.isNumber(row.get(2));
  }

  /** A line above the first good row is a title only if it is not as full as a row. */
  private static CsvLayout fromPositions(Lines lines, char delimiter, int firstGood, int cells) {
    List<String> head = lines.head();
    int width = cells;
    while (width > 4 && isEmptyColumn(head.subList(firstGood, head.size()), delimiter, width - 1)) {
      width--;
    }
    int first = 0;
    while (first < firstGood && filledCells(head.get(first), delimiter) < 3) {
      first++;
    }
    List<Field> fields = FIELDS_BY_WIDTH.get(width);
    Cells values = new Cells(delimiter);
    if (fields == null || cellsOf(head.get(first), delimiter).stream().noneMatch(values::isTime)) {
      lines.number = first + 1L;
      throw new BadRow(
          "these columns need a header that names key, and any of time, size, op and ttl");
    }
    var columns = new EnumMap<Field, Column>(Field.class);
    fields.forEach(field -> columns.put(field, new Column(fields.indexOf(field), SECONDS)));
    return new CsvLayout(delimiter, first, List.of(), width, columns);
  }

  private static boolean isEmptyColumn(List<String> rows, char delimiter, int index) {
    return rows.stream()
        .map(row -> cellsOf(row, delimiter))
        .allMatch(row -> row.size() <= index || row.get(index).isEmpty());
  }

  /** A title may have commas, but what lies between them has spaces. */
  private static long filledCells(String line, char delimiter) {
    List<String> cells = cellsOf(line, delimiter);
    return cells.stream().filter(cell -> !cell.isEmpty() && !cell.contains(" ")).count();
  }

  String describe() {
    return columns.entrySet().stream()
        .map(
            column ->
                column.getKey().name().toLowerCase(Locale.ROOT)
                    + " in column "
                    + (column.getValue().index() + 1))
        .collect(Collectors.joining(", ", "CSV from line " + (skippedLines + 1) + ", with ", ""));
  }
}
