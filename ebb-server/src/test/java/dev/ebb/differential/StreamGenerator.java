package dev.ebb.differential;

import java.util.List;
import java.util.stream.Stream;

/**
 * Requests for the stream commands. Trimming with {@code ~} is left to {@code StreamCommandsTest}:
 * what it leaves depends on the layout.
 */
final class StreamGenerator extends Generator {
  /** IDs lie after this time, which no clock reaches, so that {@code *} only counts on. */
  static final long FIRST_MILLIS = Dice.ABSOLUTE_FROM_SECONDS * 1000;

  private static final List<String> RULES = List.of("KEEPREF", "DELREF", "ACKED");

  StreamGenerator() {
    defineEntries();
    defineGroups();
    defineDeliveries();
  }

  private void defineEntries() {
    define(
        "XADD",
        dice ->
            List.of(key(dice), dice.oneIn(8) ? trim(dice) : List.of(), newId(dice), fields(dice)));
    define("XTRIM", dice -> List.of(key(dice), trim(dice)));
    define("XLEN XINFO|GROUPS", dice -> List.of(key(dice)));
    define(
        "XRANGE XREVRANGE",
        dice -> List.of(key(dice), bound(dice), bound(dice), dice.some(2, count(dice))));
    define("XDEL", dice -> List.of(key(dice), ids(dice)));
    define("XDELEX", dice -> List.of(key(dice), dice.some(1, RULES.toArray()), countedIds(dice)));
    define(
        "XSETID",
        dice ->
            List.of(
                key(dice),
                id(dice),
                dice.some(
                    2,
                    List.of("ENTRIESADDED", dice.below(60)),
                    List.of("MAXDELETEDID", id(dice)))));
    define(
        "XCFGSET",
        dice ->
            List.of(
                key(dice),
                dice.some(
                    2,
                    List.of("IDMP-DURATION", 99 + dice.below(2)),
                    List.of("IDMP-MAXSIZE", dice.below(4)))));
    define("XIDMPRECORD", dice -> List.of(key(dice), name(dice), name(dice), id(dice)));
    define(
        "XINFO|STREAM",
        dice -> List.of(key(dice), dice.some(1, "FULL", List.of("FULL", count(dice)))));
    define(
        "XREAD",
        dice ->
            List.of(dice.some(2, count(dice), List.of("BLOCK", 0)), streams(dice, "$", "+", "0")));
  }

  private void defineGroups() {
    define(
        "XGROUP|CREATE XGROUP|SETID",
        dice ->
            List.of(
                group(dice),
                dice.pick("$", "0", "0", id(dice)),
                dice.some(2, "MKSTREAM", List.of("ENTRIESREAD", dice.below(20) - 2))));
    define("XGROUP|DESTROY XINFO|CONSUMERS", StreamGenerator::group);
    define("XGROUP|CREATECONSUMER XGROUP|DELCONSUMER", dice -> List.of(group(dice), name(dice)));
    define("XGROUP|HELP XINFO|HELP", dice -> List.of());
  }

  private void defineDeliveries() {
    define(
        "XREADGROUP",
        dice ->
            List.of(
                "GROUP",
                groupName(dice),
                name(dice),
                dice.some(
                    3,
                    count(dice),
                    count(dice),
                    "NOACK",
                    List.of("BLOCK", 0),
                    List.of("CLAIM", idle(dice))),
                streams(dice, ">", ">", ">", ">", "0")));
    define("XACK", dice -> List.of(group(dice), ids(dice)));
    define(
        "XACKDEL", dice -> List.of(group(dice), dice.some(1, RULES.toArray()), countedIds(dice)));
    define(
        "XNACK",
        dice ->
            List.of(
                group(dice),
                dice.pick("SILENT", "FAIL", "FATAL"),
                countedIds(dice),
                dice.some(2, "FORCE", List.of("RETRYCOUNT", dice.below(4)))));
    define(
        "XCLAIM",
        dice ->
            List.of(
                group(dice),
                name(dice),
                idle(dice),
                ids(dice),
                dice.some(
                    3,
                    "FORCE",
                    "JUSTID",
                    List.of("TIME", 1000 + dice.below(3)),
                    List.of("IDLE", 0),
                    List.of("RETRYCOUNT", dice.below(4) - 1),
                    List.of("LASTID", id(dice)))));
    define(
        "XAUTOCLAIM",
        dice ->
            List.of(
                group(dice),
                name(dice),
                idle(dice),
                bound(dice),
                dice.some(2, "JUSTID", count(dice))));
    define(
        "XPENDING",
        dice ->
            List.of(
                group(dice),
                dice.some(
                    1,
                    List.of(
                        dice.some(1, List.of("IDLE", idle(dice))),
                        bound(dice),
                        bound(dice),
                        dice.below(9) - 1,
                        dice.some(1, name(dice))))));
  }

  @Override
  int weight(String command) {
    return switch (command) {
      case "XADD" -> 60;
      case "XREADGROUP" -> 25;
      case "XGROUP|CREATE", "XCLAIM" -> 12;
      case "XGROUP|DESTROY", "XGROUP|HELP", "XINFO|HELP", "XCFGSET" -> 1;
      default -> 5;
    };
  }

  private static String key(Dice dice) {
    return dice.oneIn(12) ? dice.key() : "stream" + dice.below(2);
  }

  private static String groupName(Dice dice) {
    return "g" + dice.below(2);
  }

  private static List<String> group(Dice dice) {
    return List.of(key(dice), groupName(dice));
  }

  private static String name(Dice dice) {
    return dice.oneIn(20) ? dice.pick("", "n".repeat(500)) : dice.pick("x", "y", "z");
  }

  private static String id(Dice dice) {
    return FIRST_MILLIS + (dice.oneIn(40) ? 1 : 0) + (dice.oneIn(20) ? "" : "-" + dice.below(24));
  }

  private static List<?> newId(Dice dice) {
    return switch (dice.below(6)) {
      case 0 -> List.of(FIRST_MILLIS + "-" + dice.below(12));
      case 1, 2 -> List.of(FIRST_MILLIS + "-*");
      default ->
          List.of(
              "NOMKSTREAM",
              dice.some(
                  1, List.of("IDMPAUTO", name(dice)), List.of("IDMP", name(dice), name(dice))),
              "*");
    };
  }

  private static List<Object> fields(Dice dice) {
    return dice.oneOrMore(() -> List.of(name(dice), dice.oneIn(4) ? dice.value() : "v"));
  }

  private static List<Object> ids(Dice dice) {
    return dice.oneOrMore(() -> id(dice));
  }

  private static List<?> countedIds(Dice dice) {
    List<Object> ids = ids(dice);
    return List.of("IDS", ids.size(), ids);
  }

  private static String bound(Dice dice) {
    return dice.pick("-", "+", id(dice), "(" + id(dice));
  }

  private static List<?> count(Dice dice) {
    return List.of("COUNT", dice.below(5));
  }

  /** Either any entry has been idle that long, or only those that were dated back. */
  private static String idle(Dice dice) {
    return dice.oneIn(3) ? dice.time("PX") : "0";
  }

  private static List<?> trim(Dice dice) {
    boolean byLength = dice.oneIn(2);
    return List.of(
        byLength ? "MAXLEN" : "MINID",
        dice.some(1, "="),
        byLength ? dice.below(30) : id(dice),
        dice.some(1, RULES.toArray()));
  }

  private static List<?> streams(Dice dice, String... usualIds) {
    int count = dice.oneIn(4) ? 2 : 1;
    return List.of(
        "STREAMS",
        Stream.generate(() -> key(dice)).limit(count).toList(),
        Stream.generate(() -> dice.oneIn(6) ? id(dice) : dice.pick(usualIds))
            .limit(count)
            .toList());
  }
}
