package dev.ebb.bench.trace;

import static dev.ebb.bench.trace.Access.NO_TTL;
import static dev.ebb.bench.trace.Access.UNTOLD;

import dev.ebb.bench.report.Table;
import dev.ebb.bench.trace.Access.Kind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The saved output of MONITOR, of which the commands on strings and on TTLs are replayed. */
final class MonitorLog {
  private static final Pattern START =
      Pattern.compile("\\+?(\\d{1,11})\\.(\\d{3})\\d* \\[(\\d{1,9}) [^\"]*\\] (?=\")");
  private static final Pattern AMOUNT = Pattern.compile("-?\\d{1,15}");
  private static final int NAMES_SHOWN = 5;
  private static final String MALFORMED = "not understood";

  /** A command with arguments that are wrong, or that a replay has no meaning for. */
  private static final class Malformed extends RuntimeException {}

  private final Consumer<Access> accesses;
  private final Map<String, Long> leftOut = new TreeMap<>();
  private List<String> words = List.of();
  private long millis;
  private int database;

  MonitorLog(Consumer<Access> accesses) {
    this.accesses = accesses;
  }

  static boolean startsIn(List<String> head) {
    return firstCommand(head) < head.size();
  }

  private static int firstCommand(List<String> head) {
    return (int) head.stream().takeWhile(line -> !START.matcher(line.strip()).lookingAt()).count();
  }

  String read(Lines lines) throws IOException {
    // A line that starts with a time is no title, even if the rest of it is damaged.
    int title =
        (int)
            lines.head().stream()
                .takeWhile(line -> !line.strip().matches("\\+?\\d+\\.\\d+ .*"))
                .count();
    lines.forEachAfter(startsIn(lines.head()) ? title : 0, this::readLine);
    String names =
        leftOut.entrySet().stream()
            .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
            .limit(NAMES_SHOWN)
            .map(name -> Table.count(name.getValue()) + " " + name.getKey())
            .collect(Collectors.joining(", "));
    String more = leftOut.size() > NAMES_SHOWN ? " and others" : "";
    return "MONITOR output" + (names.isEmpty() ? "" : ", leaving out " + names + more);
  }

  private void readLine(String line) {
    if (line.equals("OK") || line.equals("+OK")) {
      return;
    }
    Matcher start = START.matcher(line);
    if (!start.lookingAt()) {
      throw new BadRow("the text", line, "is not a line of MONITOR");
    }
    millis = Long.parseLong(start.group(1) + start.group(2));
    database = Integer.parseInt(start.group(3));
    words = unquote(line, start.end());
    String name = words.get(0).toUpperCase(Locale.ROOT);
    try {
      translate(name);
    } catch (Malformed e) {
      leftOut.merge(name + " " + MALFORMED, 1L, Long::sum);
    }
  }

  private static List<String> unquote(String line, int from) {
    var words = new ArrayList<String>();
    var word = new StringBuilder();
    boolean open = false;
    for (int at = from; at < line.length(); at++) {
      char c = line.charAt(at);
      if (c == '"') {
        if (open) {
          words.add(word.toString());
          word.setLength(0);
        }
        open = !open;
      } else if (!open) {
        if (c != ' ') {
          throw new BadRow("the text", line.substring(at), "is not in quotes");
        }
      } else if (c != '\\' || at + 1 == line.length()) {
        word.append(c);
      } else if (isHexEscape(line, ++at)) {
        word.append((char) HexFormat.fromHexDigits(line, at + 1, at + 3));
        at += 2;
      } else {
        int named = "nrtab".indexOf(line.charAt(at));
        word.append(named < 0 ? line.charAt(at) : "\n\r\t\007\b".charAt(named));
      }
    }
    if (open) {
      throw new BadRow("a quote is not closed; was the capture cut short here?");
    }
    return words;
  }

  private static boolean isHexEscape(String line, int at) {
    return line.charAt(at) == 'x'
        && at + 2 < line.length()
        && HexFormat.isHexDigit(line.charAt(at + 1))
        && HexFormat.isHexDigit(line.charAt(at + 2));
  }

  private void translate(String name) {
    switch (name) {
      case "GET", "MGET" -> eachKey(Kind.READ);
      case "DEL", "UNLINK" -> eachKey(Kind.DELETE);
      case "GETDEL" -> {
        eachKey(Kind.READ);
        eachKey(Kind.DELETE);
      }
      case "GETEX" -> {
        emit(Kind.READ, word(1), UNTOLD, UNTOLD);
        if (words.size() > 2) {
          setTtl(word(2).equalsIgnoreCase("PERSIST") ? NO_TTL : ttl(word(2), 3));
        }
      }
      case "GETSET" -> set(Kind.WRITE, true, word(2), NO_TTL);
      case "SET" -> setWithOptions();
      case "SETNX" -> set(Kind.WRITE_IF_ABSENT, false, word(2), NO_TTL);
      case "SETEX" -> set(Kind.WRITE, false, word(3), ttl("EX", 2));
      case "PSETEX" -> set(Kind.WRITE, false, word(3), ttl("PX", 2));
      case "MSET" -> {
        for (int i = 1; i < words.size(); i += 2) {
          emit(Kind.WRITE, word(i), word(i + 1).length(), NO_TTL);
        }
      }
      case "EXPIRE" -> setTtl(ttl("EX", 2));
      case "PEXPIRE" -> setTtl(ttl("PX", 2));
      case "EXPIREAT" -> setTtl(ttl("EXAT", 2));
      case "PEXPIREAT" -> setTtl(ttl("PXAT", 2));
      case "PERSIST" -> setTtl(NO_TTL);
      case "FLUSHDB" -> emit(Kind.FLUSH_DATABASE, "", UNTOLD, UNTOLD);
      case "FLUSHALL" -> emit(Kind.FLUSH_ALL, "", UNTOLD, UNTOLD);
      case "SELECT", "MULTI", "EXEC", "PING", "EVAL", "EVALSHA", "FCALL" -> {}
      default -> leftOut.merge(name, 1L, Long::sum);
    }
  }

  private void setWithOptions() {
    Kind kind = Kind.WRITE;
    boolean reads = false;
    long ttl = NO_TTL;
    for (int i = 3; i < words.size(); i++) {
      switch (word(i).toUpperCase(Locale.ROOT)) {
        case "NX" -> kind = Kind.WRITE_IF_ABSENT;
        case "XX" -> kind = Kind.WRITE_IF_PRESENT;
        case "GET" -> reads = true;
        case "KEEPTTL" -> ttl = UNTOLD;
        default -> ttl = ttl(word(i), ++i);
      }
    }
    set(kind, reads, word(2), ttl);
  }

  private void set(Kind kind, boolean reads, String value, long ttl) {
    if (reads) {
      emit(Kind.READ, word(1), value.length(), ttl);
    }
    // The read has filled the key if it was absent.
    if (!reads || kind != Kind.WRITE_IF_ABSENT) {
      emit(kind, word(1), value.length(), ttl);
    }
  }

  private void setTtl(long ttl) {
    emit(Kind.SET_TTL, word(1), UNTOLD, ttl);
  }

  /** A deadline that has passed becomes the shortest TTL. */
  private long ttl(String option, int index) {
    if (!AMOUNT.matcher(word(index)).matches()) {
      throw new Malformed();
    }
    long amount = Long.parseLong(word(index));
    return Math.max(
        1,
        switch (option.toUpperCase(Locale.ROOT)) {
          case "EX" -> 1000 * amount;
          case "PX" -> amount;
          case "EXAT" -> 1000 * amount - millis;
          case "PXAT" -> amount - millis;
          default -> throw new Malformed();
        });
  }

  private void eachKey(Kind kind) {
    words.subList(1, words.size()).forEach(key -> emit(kind, key, UNTOLD, UNTOLD));
  }

  private String word(int index) {
    if (index >= words.size()) {
      throw new Malformed();
    }
    return words.get(index);
  }

  private void emit(Kind kind, String key, int valueBytes, long ttlMillis) {
    accesses.accept(new Access(millis, kind, database, key, valueBytes, ttlMillis));
  }
}
