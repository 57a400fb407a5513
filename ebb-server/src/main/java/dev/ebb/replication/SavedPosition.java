package dev.ebb.replication;

import dev.ebb.config.Config;
import dev.ebb.config.Directives;
import dev.ebb.persistence.Extras;
import dev.ebb.rdb.RdbWriter;
import dev.ebb.text.Integers;

/** The place in the history that a snapshot shows, from which a server that loads it can go on. */
final class SavedPosition {
  private static final String ID = "repl-id";
  private static final String OFFSET = "repl-offset";
  private static final String DATABASE = "repl-stream-db";
  private static final int MAX_ID_BYTES = 40;

  private String id = "";
  private long offset = -1;
  private long database;

  SavedPosition(Extras extras) {
    extras.onAux(ID, value -> id = value.length() > MAX_ID_BYTES ? "" : value.toLatin1());
    extras.onAux(OFFSET, value -> offset = Integers.parseOr(value, -1));
    extras.onAux(DATABASE, value -> database = Integers.parseOr(value, 0));
  }

  static void write(ReplicationBacklog backlog, RdbWriter snapshot) {
    snapshot.aux(DATABASE, Integer.toString(backlog.database()));
    snapshot.aux(ID, backlog.id());
    snapshot.aux(OFFSET, Long.toString(backlog.offset()));
  }

  /** Returns whether the last snapshot that was loaded named a place. */
  boolean restoreTo(ReplicationBacklog backlog, Config config) {
    boolean named = ReplicationBacklog.ID.matcher(id).matches() && offset >= 0;
    if (named) {
      backlog.startAt(id, offset);
      backlog.select(takeDatabase(config));
    }
    return named;
  }

  int takeDatabase(Config config) {
    long saved = database;
    database = 0;
    return saved >= 0 && saved < config.get(Directives.DATABASES) ? (int) saved : 0;
  }
}
