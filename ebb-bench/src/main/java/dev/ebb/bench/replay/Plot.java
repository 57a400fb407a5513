package dev.ebb.bench.replay;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/** An SVG plot of hit ratio against memory, which is on a logarithmic axis. */
final class Plot {
  private static final int LEFT = 60;
  private static final int RIGHT = 560;
  private static final int TOP = 20;
  private static final int BOTTOM = 360;
  private static final int LABEL_WIDTH = 64;
  private static final int GRID_LINES = 5;

  /** These stay apart under the common kinds of colour blindness. */
  private static final List<String> COLOURS =
      List.of("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9");

  private final StringBuilder svg = new StringBuilder();
  private final List<Long> sizes;
  private final double topPercent;

  private Plot(List<Long> sizes, double highestPercent) {
    this.sizes = sizes;
    this.topPercent = Math.max(1, Math.ceil(highestPercent / 10)) * 10;
  }

  /** The sizes are in rising order, and each policy has a percentage for each. */
  static String of(List<Long> sizes, Map<String, List<Double>> percentsByPolicy) {
    double highest =
        percentsByPolicy.values().stream().flatMap(List::stream).reduce(0.0, Math::max);
    var plot = new Plot(sizes, highest);
    plot.drawAxes();
    int series = 0;
    for (Map.Entry<String, List<Double>> policy : percentsByPolicy.entrySet()) {
      plot.drawSeries(series++, policy.getKey(), policy.getValue());
    }
    return """
        <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 740 410" font-family="sans-serif" font-size="13">
        <title>Hit ratio against memory</title>
        <rect width="740" height="410" fill="white"/>
        """
        + plot.svg
        + "</svg>\n";
  }

  private void drawAxes() {
    for (int line = 0; line <= GRID_LINES; line++) {
      double percent = topPercent * line / GRID_LINES;
      line(LEFT, y(percent), RIGHT, y(percent));
      text(LEFT - 8, y(percent) + 4, "end", Math.round(percent) + "");
    }
    double labelled = -LABEL_WIDTH;
    for (long size : sizes) {
      line(x(size), TOP, x(size), BOTTOM);
      if (x(size) - labelled >= LABEL_WIDTH) {
        labelled = x(size);
        text(labelled, BOTTOM + 18, "middle", Sizes.format(size));
      }
    }
    text((LEFT + RIGHT) / 2.0, BOTTOM + 40, "middle", "maxmemory");
    svg.append("<g transform=\"rotate(-90)\">");
    text(-(TOP + BOTTOM) / 2.0, 18, "middle", "hit ratio, %");
    svg.append("</g>\n");
  }

  private void drawSeries(int series, String name, List<Double> percents) {
    String colour = COLOURS.get(series % COLOURS.size());
    String dashes = series < COLOURS.size() ? "none" : "5 4";
    svg.append(
        "<g stroke=\"%s\" fill=\"%s\" stroke-width=\"2\" stroke-dasharray=\"%s\">\n"
            .formatted(colour, colour, dashes));
    var points = new StringBuilder();
    for (int i = 0; i < sizes.size(); i++) {
      String x = number(x(sizes.get(i)));
      String y = number(y(percents.get(i)));
      points.append(x).append(',').append(y).append(' ');
      svg.append("<circle cx=\"%s\" cy=\"%s\" r=\"3.5\" stroke=\"none\"/>\n".formatted(x, y));
    }
    svg.append("<polyline fill=\"none\" points=\"%s\"/>\n".formatted(points.toString().strip()));
    double legendY = TOP + 8 + 20.0 * series;
    svg.append("<path d=\"M%s %sh24\"/></g>\n".formatted(RIGHT + 20, number(legendY)));
    text(RIGHT + 50, legendY + 4, "start", name);
  }

  private double x(long size) {
    double span = Math.log((double) sizes.get(sizes.size() - 1) / sizes.get(0));
    double share = span == 0 ? 0.5 : Math.log((double) size / sizes.get(0)) / span;
    return LEFT + share * (RIGHT - LEFT);
  }

  private double y(double percent) {
    return BOTTOM - percent / topPercent * (BOTTOM - TOP);
  }

  private void line(double x1, double y1, double x2, double y2) {
    svg.append(
        "<path d=\"M%s %sL%s %s\" stroke=\"#ddd\"/>\n"
            .formatted(number(x1), number(y1), number(x2), number(y2)));
  }

  private void text(double x, double y, String anchor, String text) {
    svg.append(
        "<text x=\"%s\" y=\"%s\" text-anchor=\"%s\">%s</text>\n"
            .formatted(number(x), number(y), anchor, text));
  }

  private static String number(double value) {
    return String.format(Locale.ROOT, "%.1f", value);
  }
}
