package dev.ebb.bench.report;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** A Markdown table that also lines up in a terminal: labels on the left, figures on the right. */
public final class Table {
  private final List<List<String>> rows = new ArrayList<>();

  public Table(String... headings) {
    rows.add(List.of(headings));
  }

  public Table row(String... cells) {
    rows.add(List.of(cells));
    return this;
  }

  /**
   * Joins what several servers gave for one measure. Each gets a column, with its table's first
   * figure, and the one headed {@code most} if there is any.
   */
  public static Table sideBySide(Map<String, Table> byServer) {
    Table first = byServer.values().iterator().next();
    List<String> headings = first.rows.get(0);
    int most = headings.indexOf("most");
    String figure = headings.get(1).equals("value") ? "" : ", " + headings.get(1);
    String title = headings.get(0) + figure + (most < 0 ? "" : "; most");
    var joined =
        new Table(
            Stream.concat(Stream.of(title), byServer.keySet().stream()).toArray(String[]::new));
    for (int i = 1; i < first.rows.size(); i++) {
      List<String> cells = new ArrayList<>(List.of(first.rows.get(i).get(0)));
      for (Table table : byServer.values()) {
        List<String> row = table.rows.get(i);
        cells.add(row.get(1) + (most < 0 ? "" : "; " + row.get(most)));
      }
      joined.rows.add(cells);
    }
    return joined;
  }

  /** The figures of a row, by their headings. */
  Map<String, String> cellsOf(String label) {
    List<String> row =
        rows.stream().filter(cells -> cells.get(0).equals(label)).findFirst().orElseThrow();
    Map<String, String> cells = new LinkedHashMap<>();
    for (int column = 1; column < row.size(); column++) {
      cells.put(rows.get(0).get(column), row.get(column));
    }
    return cells;
  }

  /** A figure with its thousands grouped; "n/a" for the result of a division by zero. */
  public static String number(double value, int decimals) {
    return Double.isFinite(value)
        ? String.format(Locale.ROOT, "%,." + decimals + "f", value)
        : "n/a";
  }

  public static String count(long value) {
    return String.format(Locale.ROOT, "%,d", value);
  }

  public static String millis(long micros) {
    return number(micros / 1e3, 2);
  }

  public static String megabytes(double bytes) {
    return number(bytes / (1 << 20), 1);
  }

  @Override
  public String toString() {
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      for (int column = 0; column < widths.length; column++) {
        widths[column] = Math.max(widths[column], row.get(column).length());
      }
    }
    var text = new StringBuilder();
    appendRow(text, rows.get(0), widths);
    for (int column = 0; column < widths.length; column++) {
      text.append('|').append("-".repeat(widths[column] + 1)).append(column == 0 ? '-' : ':');
    }
    text.append("|\n");
    rows.stream().skip(1).forEach(row -> appendRow(text, row, widths));
    return text.toString();
  }

  private static void appendRow(StringBuilder text, List<String> row, int[] widths) {
    for (int column = 0; column < widths.length; column++) {
      String cell = row.get(column);
      String padding = " ".repeat(widths[column] - cell.length());
      text.append("| ").append(column == 0 ? cell + padding : padding + cell).append(' ');
    }
    text.append("|\n");
  }
}
