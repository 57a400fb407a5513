package dev.ebb.differential;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.testing.Replies;
import dev.ebb.testing.Resp;
import dev.ebb.text.Doubles;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Every way in which Ebb's answers may differ from Redis's. There are no others. */
final class AllowedDifferences {
  /** Ebb's clock stands still during a run, which takes far less than this. */
  private static final long CLOCK_DRIFT_SECONDS = Dice.TIME_STEP_SECONDS / 3;

  private static final BigDecimal FLOAT_ERROR = new BigDecimal("1e-16");

  private AllowedDifferences() {}

  /** Commands that meet keys in no fixed order, and so reclaim different expired ones. */
  static boolean walksKeys(List<String> request) {
    return Set.of("KEYS", "SCAN", "RANDOMKEY").contains(name(request));
  }

  /** Redis adds 80-bit floats, and Ebb decimals. After these, the sums may need to be aligned. */
  static boolean addsFloats(List<String> request) {
    return name(request).endsWith("INCRBYFLOAT")
        || (name(request).equals("INCREX")
            && request.stream().anyMatch("BYFLOAT"::equalsIgnoreCase));
  }

  /** For SET with GET and a malformed digest, Redis sends the value and then an error as well. */
  static boolean mayGetAReplyTooMany(List<String> request) {
    return name(request).equals("SET") && request.stream().anyMatch("GET"::equalsIgnoreCase);
  }

  /** Redis cuts LSET's index to 32 bits, and sets an element where Ebb answers "out of range". */
  static boolean meetsAFaultOfRedis(List<String> request) {
    if (BitmapGenerator.meetsAFaultOfRedis(request)) {
      return true;
    }
    return name(request).equals("LSET") && request.size() == 4 && request.get(2).length() > 10;
  }

  /** Whether two replies that are not equal are both right. */
  static boolean excuses(List<String> request, Object redis, Object ebb) {
    if (addsFloats(request)) {
      return nearlyEqual(redis, ebb);
    }
    if (name(request).matches("B?Z.*")
        && Objects.equals(withPlainZeros(redis), withPlainZeros(ebb))) {
      return true;
    }
    if (redis == null
        || ebb == null
        || redis instanceof Resp.Line
        || redis.getClass() != ebb.getClass()) {
      return false;
    }
    return switch (name(request)) {
      case "TTL" -> withinDrift(redis, ebb, 1);
      case "PTTL" -> withinDrift(redis, ebb, 1000);
      case "EXPIRETIME" -> wasRelative(redis, 1) && withinDrift(redis, ebb, 1);
      case "PEXPIRETIME" -> wasRelative(redis, 1000) && withinDrift(redis, ebb, 1000);
      case "HTTL", "HPTTL", "HEXPIRETIME", "HPEXPIRETIME" ->
          excusesEach(name(request).substring(1), elements(redis), elements(ebb));
      case "KEYS" -> sorted(redis).equals(sorted(ebb));
      // Only a whole scan is the same on both; another cursor means something else to each.
      case "SCAN" -> !request.get(1).equals("0") || sorted(redis).equals(sorted(ebb));
      case "ZSCAN" -> !request.get(2).equals("0") || scoresOf(redis).equals(scoresOf(ebb));
      case "SSCAN", "HSCAN" -> !request.get(2).equals("0") || sorted(redis).equals(sorted(ebb));
      case "SMEMBERS", "SINTER", "SUNION", "SDIFF", "HKEYS", "HVALS", "HGETALL" ->
          haveSameType(redis, ebb)
              && sorted(items(request, redis)).equals(sorted(items(request, ebb)));
      case "SPOP", "SRANDMEMBER", "HRANDFIELD", "ZRANDMEMBER" ->
          haveSameType(redis, ebb) && elements(redis).size() == elements(ebb).size();
      // A payload names its version, and Ebb writes an older one.
      case "RANDOMKEY", "DUMP" -> true;
      case "XINFO", "XGROUP", "XPENDING", "XREADGROUP" ->
          StreamDifferences.excuses(request, redis, ebb);
      // Ebb's encodings follow from the content alone, its clock is another, its help is its own.
      // In a transaction Redis also counts the queued request's reference to a value.
      case "OBJECT" ->
          Stream.of("ENCODING", "IDLETIME", "HELP", "REFCOUNT")
              .anyMatch(request.get(1)::equalsIgnoreCase);
      default -> false;
    };
  }

  private static boolean excusesEach(String name, List<Object> redis, List<Object> ebb) {
    return redis.size() == ebb.size()
        && IntStream.range(0, redis.size())
            .filter(i -> !redis.get(i).equals(ebb.get(i)))
            .allMatch(i -> excuses(List.of(name), redis.get(i), ebb.get(i)));
  }

  static String name(List<String> request) {
    return request.get(0).toUpperCase(Locale.ROOT);
  }

  /** The elements of a reply; a string is its one element. */
  static List<Object> elements(Object reply) {
    return reply instanceof String ? List.of(reply) : Replies.list(reply);
  }

  /** The parts of a reply that may come in any order: its elements, or pairs of them. */
  static List<?> items(List<String> request, Object reply) {
    List<Object> elements = elements(reply);
    boolean paired =
        Set.of("HGETALL", "HSCAN", "ZSCAN").contains(name(request))
            && request.stream().noneMatch("NOVALUES"::equalsIgnoreCase);
    return paired
        ? IntStream.range(0, elements.size() / 2)
            .mapToObj(i -> elements.subList(2 * i, 2 * i + 2))
            .toList()
        : elements;
  }

  /** Redis keeps a score of minus zero in a large sorted set, and Ebb in none. */
  private static Object withPlainZeros(Object reply) {
    if (reply instanceof List<?> parts) {
      return parts.stream().map(AllowedDifferences::withPlainZeros).toList();
    }
    if (new Resp.Line(',', "-0").equals(reply)) {
      return new Resp.Line(',', "0");
    }
    return "-0".equals(reply) ? "0" : reply;
  }

  /** Redis's ZSCAN spells the scores of a large sorted set with 17 digits. */
  private static Map<Object, Double> scoresOf(Object scanned) {
    Map<Object, Double> scores = new HashMap<>();
    for (Object item : (List<?>) scanned) {
      List<?> pair = (List<?>) item;
      scores.put(pair.get(0), Doubles.parse(Bytes.ofLatin1((String) pair.get(1))) + 0.0);
    }
    return scores;
  }

  private static boolean haveSameType(Object redis, Object ebb) {
    return !(redis instanceof Resp.Aggregate aggregate)
        || aggregate.type() == ((Resp.Aggregate) ebb).type();
  }

  static List<String> sorted(Object list) {
    return ((List<?>) list).stream().map(String::valueOf).sorted().toList();
  }

  private static boolean wasRelative(Object time, long unitsPerSecond) {
    return (long) time < Dice.ABSOLUTE_FROM_SECONDS * unitsPerSecond;
  }

  private static boolean withinDrift(Object redis, Object ebb, long unitsPerSecond) {
    return (long) redis > 0
        && (long) ebb > 0
        && Math.abs((long) redis - (long) ebb) <= CLOCK_DRIFT_SECONDS * unitsPerSecond;
  }

  private static boolean nearlyEqual(Object redis, Object ebb) {
    List<BigDecimal> ofRedis = numbers(redis);
    List<BigDecimal> ofEbb = numbers(ebb);
    if (ofRedis.isEmpty() || ofRedis.size() != ofEbb.size()) {
      return false;
    }
    BigDecimal scale =
        ofRedis.stream().map(BigDecimal::abs).reduce(BigDecimal.ONE, BigDecimal::max);
    return IntStream.range(0, ofRedis.size())
        .mapToObj(i -> ofRedis.get(i).subtract(ofEbb.get(i)).abs())
        .allMatch(error -> error.compareTo(scale.multiply(FLOAT_ERROR)) <= 0);
  }

  private static List<BigDecimal> numbers(Object reply) {
    if (reply instanceof List<?> list) {
      return list.stream().flatMap(element -> numbers(element).stream()).toList();
    }
    if (reply instanceof Resp.Line line && line.type() == ',') {
      return List.of(new BigDecimal(line.text()));
    }
    return reply instanceof String text ? List.of(new BigDecimal(text)) : List.of();
  }
}
