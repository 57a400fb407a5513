package dev.ebb.bench.testing;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads printed tables back. */
public final class Tables {
  private Tables() {}

  /** One column of figures, by the labels of the rows, in their order. */
  public static Map<String, String> column(Object table, int column) {
    var cells = new LinkedHashMap<String, String>();
    for (String line : table.toString().lines().skip(2).toList()) {
      List<String> row = List.of(line.split("\\|", -1));
      cells.put(row.get(1).strip(), row.get(column + 1).strip());
    }
    return cells;
  }

  public static double number(String cell) {
    return Double.parseDouble(cell.replace(",", ""));
  }
}
