package dev.ebb.config;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Expands the wildcards of an {@code include} as a shell does. */
final class Wildcards {
  private Wildcards() {}

  /** The matches in alphabetical order, or just the path itself if it has no wildcard. */
  static List<Path> expand(Path base, Path pattern) throws IOException {
    if (!hasWildcard(pattern)) {
      return List.of(base.resolve(pattern));
    }
    List<Path> matches = List.of(pattern.getRoot() != null ? pattern.getRoot() : base);
    for (Path part : pattern) {
      var deeper = new ArrayList<Path>();
      for (Path folder : matches) {
        if (!hasWildcard(part)) {
          deeper.add(folder.resolve(part));
        } else if (Files.isDirectory(folder)) {
          addMatches(folder, part.toString(), deeper);
        }
      }
      matches = deeper;
    }
    return matches.stream().filter(Files::isRegularFile).sorted().toList();
  }

  private static void addMatches(Path folder, String glob, List<Path> matches) throws IOException {
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, glob)) {
      for (Path entry : entries) {
        if (glob.startsWith(".") || !entry.getFileName().toString().startsWith(".")) {
          matches.add(entry);
        }
      }
    }
  }

  private static boolean hasWildcard(Path path) {
    return path.toString().chars().anyMatch(c -> c == '*' || c == '?' || c == '[');
  }
}
