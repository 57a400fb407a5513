package dev.ebb.differential;

import java.util.List;

/** Requests for the commands on deadlines. */
final class ExpiryGenerator extends Generator {
  ExpiryGenerator() {
    define("EXPIRE", dice -> expire(dice, "EX"));
    define("PEXPIRE", dice -> expire(dice, "PX"));
    define("EXPIREAT", dice -> expire(dice, "EXAT"));
    define("PEXPIREAT", dice -> expire(dice, "PXAT"));
    define("TTL PTTL EXPIRETIME PEXPIRETIME PERSIST", dice -> List.of(dice.key()));
  }

  private static List<?> expire(Dice dice, String form) {
    return List.of(dice.key(), dice.time(form), dice.some(2, "NX", "XX", "GT", "LT"));
  }
}
