package dev.ebb.differential;

import java.util.List;

/** Requests for the commands on whole databases. */
final class DatabaseGenerator extends Generator {
  DatabaseGenerator() {
    define("DBSIZE", dice -> List.of());
    define("WAIT", dice -> List.of(0, 1));
    define("WAITAOF", dice -> List.of(dice.below(3), 0, 1));
    define("SELECT", dice -> List.of(dice.database()));
    define("SWAPDB", dice -> List.of(dice.database(), dice.database()));
    define("FLUSHDB FLUSHALL", dice -> dice.some(2, "SYNC", "ASYNC"));
  }

  @Override
  int weight(String command) {
    return command.startsWith("FLUSH") ? 1 : super.weight(command);
  }
}
