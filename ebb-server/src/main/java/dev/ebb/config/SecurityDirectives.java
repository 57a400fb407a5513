package dev.ebb.config;

import static dev.ebb.config.ChoiceTypes.oneOf;
import static dev.ebb.config.Directive.Trait.FILE_ONLY;
import static dev.ebb.config.Directive.Trait.IMMUTABLE;
import static dev.ebb.config.Directive.Trait.SECRET;

import java.util.List;

/** The directives for users and for TLS. */
public final class SecurityDirectives {
  static final Catalog.Builder DECLARED = ReplicationDirectives.DECLARED;

  public static final Directive<List<List<String>>> USER =
      DECLARED.add(
          "user",
          new UserLinesType(),
          List.of(),
          "Declares a user, with the rules of ACL SETUSER. Each user has a line.",
          FILE_ONLY,
          SECRET);

  public static final Directive<String> ACLFILE =
      DECLARED.add(
          "aclfile",
          TextTypes.path(),
          "",
          "A file that holds the `user` lines, for ACL LOAD and ACL SAVE.",
          IMMUTABLE);

  public static final Directive<String> ACL_PUBSUB_DEFAULT =
      DECLARED.add(
          "acl-pubsub-default",
          oneOf(List.of("allchannels", "resetchannels")),
          "resetchannels",
          "Whether a new user may use every channel, or none.");

  public static final Directive<Long> ACLLOG_MAX_LEN =
      DECLARED.add(
          "acllog-max-len",
          NumberTypes.longInteger(0, Long.MAX_VALUE),
          128L,
          "The number of refusals that ACL LOG keeps.");

  private SecurityDirectives() {}
}
