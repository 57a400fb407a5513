package dev.ebb.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testing.TestServer;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A folder that lasts for one input. */
final class Scratch implements AutoCloseable {
  final Path path;

  Scratch() throws IOException {
    path = Files.createTempDirectory("ebb-fuzz");
  }

  Path write(String name, byte[] bytes) throws IOException {
    Files.createDirectories(path.resolve(name).getParent());
    return Files.write(path.resolve(name), bytes);
  }

  /** Starts a server from the files. It may refuse them, with a reason. */
  void load(Harmless servers, String... flags) {
    List<String> all = new ArrayList<>(List.of("--dir", path.toString()));
    all.addAll(List.of(flags));
    try (TestServer server = servers.start(all.toArray(String[]::new))) {
      Harmless.checkAndEmpty(server);
    } catch (UncheckedIOException refusal) {
      assertThat(refusal.getCause().getMessage()).isNotBlank().doesNotContain("internal error");
    }
  }

  static byte[] fixture(String name) throws IOException {
    try (InputStream file = Scratch.class.getResourceAsStream("/dev/ebb/persistence/" + name)) {
      return file.readAllBytes();
    }
  }

  @Override
  public void close() throws IOException {
    try (Stream<Path> all = Files.walk(path)) {
      for (Path file : all.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}
