package dev.ebb.bench.trace;

import dev.ebb.bench.trace.Access.Kind;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.regex.Pattern;

/** The values in a table's cells. What could be read in two ways is refused. */
final class Cells {
  /** As seconds this is past the year 5000; as a count of milliseconds it is long gone. */
  private static final BigDecimal TOO_MANY_MILLIS = new BigDecimal("1e14");

  private static final int MAX_VALUE_BYTES = 512 << 20;
  private static final Pattern NUMBER =
      Pattern.compile("\\+?(\\d{1,20}(\\.\\d{0,20})?|\\.\\d{1,20})([eE][-+]?\\d{1,2})?");
  private static final Pattern MAYBE_THOUSANDS = Pattern.compile("[1-9]\\d{0,2}[.,]\\d{3}");
  private static final Pattern DATE = Pattern.compile("\\d{4}-\\d\\d-\\d\\d[T ].+");
  private static final DateTimeFormatter ISO =
      DateTimeFormatter.ISO_DATE_TIME.withZone(ZoneOffset.UTC);

  private final boolean decimalComma;

  Cells(char delimiter) {
    this.decimalComma = delimiter != ',';
  }

  boolean isNumber(String cell) {
    return NUMBER.matcher(withPoint(cell)).matches();
  }

  boolean isTime(String cell) {
    return isNumber(cell) || DATE.matcher(cell).matches();
  }

  private String withPoint(String cell) {
    return decimalComma ? cell.replace(',', '.') : cell;
  }

  /** A time of which one unit is 10 to the power of {@code scale} milliseconds. */
  long millis(String cell, int scale) {
    if (isNumber(cell)) {
      return scaled("the time", cell, scale, RoundingMode.FLOOR);
    }
    try {
      return ZonedDateTime.parse(withPoint(cell).replaceFirst(" ", "T"), ISO)
          .toInstant()
          .toEpochMilli();
    } catch (DateTimeParseException e) {
      throw new BadRow("the time", cell, "is neither a number nor like 2026-01-31T12:00:00Z");
    }
  }

  long ttlMillis(String cell, int scale) {
    if (cell.isEmpty() || cell.equals("-1")) {
      return Access.NO_TTL;
    }
    requireAmount("the TTL", cell);
    return scaled("the TTL", cell, scale, RoundingMode.CEILING);
  }

  private long scaled(String what, String cell, int scale, RoundingMode rounding) {
    BigDecimal millis = new BigDecimal(withPoint(cell)).scaleByPowerOfTen(scale);
    if (millis.compareTo(TOO_MANY_MILLIS) >= 0) {
      throw new BadRow(
          what,
          cell,
          "is too large; if it is not in seconds, end its column's name in _ms, _us or _ns");
    }
    return millis.setScale(0, rounding).longValue();
  }

  int valueBytes(String cell) {
    if (cell.isEmpty()) {
      return Access.UNTOLD;
    }
    requireAmount("the size", cell);
    double bytes = Double.parseDouble(withPoint(cell));
    if (bytes != Math.rint(bytes) || bytes > MAX_VALUE_BYTES) {
      throw new BadRow("the size", cell, "is not a whole number of bytes up to 512 MB");
    }
    return (int) bytes;
  }

  private void requireAmount(String what, String cell) {
    if (MAYBE_THOUSANDS.matcher(cell).matches()) {
      throw new BadRow(
          what,
          cell,
          "may have a thousands separator; write it without one, or with other than three decimals");
    }
    if (!isNumber(cell)) {
      throw new BadRow(what, cell, "is not a plain number of 0 or more");
    }
  }

  static Kind kind(String cell) {
    return switch (cell.toLowerCase(Locale.ROOT)) {
      case "get", "gets", "read" -> Kind.READ;
      case "set", "put", "write" -> Kind.WRITE;
      case "add", "setnx" -> Kind.WRITE_IF_ABSENT;
      case "replace", "cas" -> Kind.WRITE_IF_PRESENT;
      case "del", "delete" -> Kind.DELETE;
      default -> throw new BadRow("the operation", cell, "is not get, set, add, replace or delete");
    };
  }
}
