package dev.ebb.config;

import dev.ebb.text.ByteStrings;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;

/** Free text, paths, and names that have to follow a rule. */
final class TextTypes {
  private TextTypes() {}

  private interface Rule {
    void check(String word) throws BadValueException;
  }

  static DirectiveType<String> text() {
    return new WordType<>("text", word -> word, word -> word);
  }

  /** A path, held as ordinary text so that it can be resolved against {@code dir}. */
  static DirectiveType<String> path() {
    return new WordType<>("path", word -> parsePath(word).toString(), ByteStrings::fromText);
  }

  /** An absolute folder. Whether it exists is checked once it is known to be the final value. */
  static DirectiveType<Path> folder() {
    return new DirectiveType<>() {
      @Override
      public String summary() {
        return "folder";
      }

      @Override
      public Path parse(List<String> words) throws BadValueException {
        return change(Path.of("").toAbsolutePath(), words);
      }

      @Override
      public Path change(Path current, List<String> words) throws BadValueException {
        require(!words.get(0).isEmpty(), "No such file or directory");
        return current.resolve(parsePath(words.get(0)));
      }

      @Override
      public String format(Path value) {
        return ByteStrings.fromText(value.toString());
      }
    };
  }

  /**
   * The name of a file or folder directly in {@code dir}, as ordinary text. Redis's refusal names
   * the directive.
   */
  static DirectiveType<String> baseName(String directive, String noun, boolean mayBeEmpty) {
    return new WordType<>(
        noun,
        word -> {
          require(mayBeEmpty || !word.isEmpty(), directive + " can't be empty");
          require(word.matches("[^/\\\\]*"), directive + " can't be a path, just a " + noun);
          return parsePath(word).toString();
        },
        ByteStrings::fromText);
  }

  static DirectiveType<String> hostName() {
    return checked(
        "host name",
        word -> {
          require(word.length() < 256, "Hostnames must be less than 256 characters");
          requireHostCharacters(word);
        });
  }

  static DirectiveType<String> announcedAddress() {
    return checked(
        "address or host name",
        word -> {
          require(
              word.length() < 46,
              "Hostnames for cluster-announce-ip must be less than 46 characters");
          boolean ipv6 = word.matches("[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*");
          if (!ipv6) {
            requireHostCharacters(word);
          }
        });
  }

  static DirectiveType<String> nodeName() {
    return checked(
        "name",
        word ->
            require(
                word.matches("[^\\p{Cntrl} !\"#$%&'()*+,;<>?@\\[\\\\\\]^{|}~]*"),
                "Announced human node name contained invalid character"));
  }

  static DirectiveType<String> titleTemplate() {
    String variable =
        "\\{\\{|\\{(title|listen-addr|server-mode|port|tls-port|unixsocket|config-file)\\}";
    return checked(
        "template",
        word ->
            require(
                !word.isBlank() && !word.replaceAll(variable, "").contains("{"),
                "template format is invalid or contains unknown variables"));
  }

  static Path parsePath(String word) throws BadValueException {
    String text = ByteStrings.toText(word);
    require(ByteStrings.fromText(text).equals(word), "a path must be UTF-8 text");
    try {
      return Path.of(text);
    } catch (InvalidPathException e) {
      throw new BadValueException(e.getReason());
    }
  }

  private static DirectiveType<String> checked(String summary, Rule rule) {
    return new WordType<>(
        summary,
        word -> {
          rule.check(word);
          return word;
        },
        word -> word);
  }

  private static void requireHostCharacters(String word) throws BadValueException {
    require(
        word.matches("[a-zA-Z0-9.-]*"),
        "Hostnames may only contain alphanumeric characters, hyphens or dots");
  }

  private static void require(boolean condition, String reason) throws BadValueException {
    if (!condition) {
      throw new BadValueException(reason);
    }
  }
}
