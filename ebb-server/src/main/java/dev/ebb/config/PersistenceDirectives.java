package dev.ebb.config;

import static dev.ebb.config.ChoiceTypes.yesOrNo;

/** The directives of snapshots and of the append-only file. */
public final class PersistenceDirectives {
  static final Catalog.Builder DECLARED = Directives.DECLARED;

  public static final Directive<Boolean> RDBCOMPRESSION =
      DECLARED.add("rdbcompression", yesOrNo(), true, "Compress strings in snapshots and in DUMP.");

  private PersistenceDirectives() {}
}
