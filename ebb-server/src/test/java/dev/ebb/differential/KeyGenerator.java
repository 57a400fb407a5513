package dev.ebb.differential;

import java.util.List;

/** Requests for the commands on keys of any type. */
final class KeyGenerator extends Generator {
  KeyGenerator() {
    define("DEL UNLINK EXISTS TOUCH", dice -> dice.oneOrMore(dice::key));
    define(
        "TYPE OBJECT|ENCODING OBJECT|FREQ OBJECT|IDLETIME OBJECT|REFCOUNT",
        dice -> List.of(dice.key()));
    define("RANDOMKEY OBJECT|HELP", dice -> List.of());
    define("RENAME RENAMENX", dice -> List.of(dice.key(), dice.key()));
    define(
        "COPY",
        dice ->
            List.of(
                dice.key(), dice.key(), dice.some(3, "REPLACE", List.of("DB", dice.database()))));
    define("MOVE", dice -> List.of(dice.key(), dice.database()));
    define("KEYS", dice -> List.of(dice.pattern()));
    define("SCAN", dice -> List.of(0, scanOptions(dice)));
  }

  static List<Object> scanOptions(Dice dice) {
    return dice.some(
        3,
        List.of("MATCH", dice.pattern()),
        List.of("COUNT", dice.below(12)),
        List.of("TYPE", dice.pick("string", "STRING", "list", "set", "hash", "nothing")),
        dice.oneIn(5) ? "NOVALUES" : List.of());
  }
}
