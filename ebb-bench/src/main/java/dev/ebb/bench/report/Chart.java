package dev.ebb.bench.report;

import dev.ebb.bench.client.BenchException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** An SVG of the headline figures: a panel for each, with a bar for each server. */
public final class Chart {
  private record Panel(String measure, String row, String title, String unit) {}

  private static final List<Panel> PANELS =
      List.of(
          new Panel("lag", "lag p99, ms", "Time from a deadline to its event, p99", " ms"),
          new Panel("storm", "storm read p99, ms", "Read latency in a mass expiry, p99", " ms"),
          new Panel("memory", "resident bytes per key", "Resident bytes per key", ""),
          new Panel(
              "churn", "peak resident / maxmemory", "Peak resident memory over maxmemory", "×"));

  public static final List<String> MEASURES = PANELS.stream().map(Panel::measure).toList();

  private static final int PANEL_WIDTH = 390;
  private static final int NAME_WIDTH = 80;
  private static final int LONGEST_BAR = 170;
  private static final int LINE = 23;

  private Chart() {}

  /** Draws the measures that there are. Each has a table from {@link Table#sideBySide}. */
  public static void write(Map<String, Table> byMeasure, Path file) {
    var svg = new StringBuilder();
    int drawn = 0;
    int height = 0;
    for (Panel panel : PANELS) {
      Table table = byMeasure.get(panel.measure());
      if (table != null) {
        Map<String, String> figures = table.cellsOf(panel.row());
        int panelHeight = LINE * (figures.size() + 2);
        draw(svg, panel, figures, 12 + drawn % 2 * PANEL_WIDTH, 22 + drawn / 2 * panelHeight);
        height = (drawn++ / 2 + 1) * panelHeight;
      }
    }
    try {
      Files.writeString(
          file,
          """
          <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %s %s" font-family="sans-serif" font-size="13">
          <title>Ebb beside its peers; shorter is better</title>
          <rect width="100%%" height="100%%" fill="white"/>
          %s</svg>
          """
              .formatted(2 * PANEL_WIDTH, height, svg));
    } catch (IOException e) {
      throw new BenchException("cannot write " + file + ": " + e, e);
    }
  }

  private static void draw(
      StringBuilder svg, Panel panel, Map<String, String> figures, int x, int top) {
    svg.append(
        "<text x=\"%s\" y=\"%s\" font-weight=\"bold\">%s</text>\n"
            .formatted(x, top, panel.title()));
    double most = figures.values().stream().mapToDouble(Chart::valueOf).max().orElseThrow();
    int y = top + LINE;
    for (Map.Entry<String, String> figure : figures.entrySet()) {
      long width = Math.max(1, Math.round(LONGEST_BAR * valueOf(figure.getValue()) / most));
      String colour = y == top + LINE ? "#0072b2" : "#999";
      text(svg, x, y, figure.getKey());
      svg.append(
          "<rect x=\"%s\" y=\"%s\" width=\"%s\" height=\"17\" fill=\"%s\"/>\n"
              .formatted(x + NAME_WIDTH, y - 13, width, colour));
      text(
          svg,
          x + NAME_WIDTH + width + 6,
          y,
          figure.getValue().replace(">=", "over") + panel.unit());
      y += LINE;
    }
  }

  /** A figure may be a lower bound, and has its thousands grouped. */
  private static double valueOf(String cell) {
    return Double.parseDouble("0" + cell.replaceAll("[^0-9.]", ""));
  }

  private static void text(StringBuilder svg, long x, int y, String text) {
    svg.append(
        "<text x=\"%s\" y=\"%s\">%s</text>\n"
            .formatted(x, y, text.replace("&", "&amp;").replace("<", "&lt;")));
  }
}
