package dev.ebb.lifecycle;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;

/**
 * Reads the memory limit that Linux holds this process to. Some JVMs miss a limit on a parent
 * group, or every limit where {@code /proc/cgroups} has no row for memory, as from Linux 6.12.
 */
final class Cgroup {

  private Cgroup() {}

  /**
   * The least limit of the process's group and those above it, or {@link Long#MAX_VALUE}.
   *
   * @param root the root of the file system
   */
  static long memoryLimitBytes(Path root) {
    long least = Long.MAX_VALUE;
    for (String line : linesOf(root.resolve("proc/self/mountinfo"))) {
      // The fourth and fifth words say what is mounted where, and the last its controllers.
      String[] mount = line.split(" ", -1);
      boolean isUnified = line.contains(" - cgroup2 ");
      if (isUnified || (line.contains(" - cgroup ") && namesMemory(mount[mount.length - 1]))) {
        Path top = root.resolve(mount[4].substring(1));
        Path group = folderOf(groupOf(root, isUnified), Path.of(mount[3]), top);
        for (; group != null && group.startsWith(top); group = group.getParent()) {
          least =
              Math.min(
                  least,
                  limitIn(group.resolve(isUnified ? "memory.max" : "memory.limit_in_bytes")));
        }
      }
    }
    return least;
  }

  /** Each line is {@code number:controllers:path}, and version 2 names no controllers. */
  private static Path groupOf(Path root, boolean isUnified) {
    for (String line : linesOf(root.resolve("proc/self/cgroup"))) {
      String[] fields = line.split(":", 3);
      if (fields.length == 3 && (isUnified ? fields[1].isEmpty() : namesMemory(fields[1]))) {
        return Path.of(fields[2]);
      }
    }
    return Path.of("/");
  }

  private static boolean namesMemory(String controllers) {
    return List.of(controllers.split(",", -1)).contains("memory");
  }

  /** A container may have only its own group mounted, under a path that it cannot see. */
  private static Path folderOf(Path group, Path mountedGroup, Path top) {
    Path folder = top.resolve(mountedGroup.relativize(group)).normalize();
    return folder.startsWith(top) ? folder : top;
  }

  private static long limitIn(Path file) {
    return linesOf(file).stream()
        .filter(line -> line.matches("\\d{1,18}"))
        .mapToLong(Long::parseLong)
        .findFirst()
        .orElse(Long.MAX_VALUE);
  }

  /** The machine's own memory, where Linux tells it. */
  static OptionalLong physicalBytes(Path root) {
    return linesOf(root.resolve("proc/meminfo")).stream()
        .filter(line -> line.startsWith("MemTotal:"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) << 10)
        .findFirst();
  }

  private static List<String> linesOf(Path file) {
    try {
      return Files.readAllLines(file, ISO_8859_1);
    } catch (IOException absent) {
      return List.of();
    }
  }
}
