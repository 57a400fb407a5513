package dev.ebb.persistence;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testing.Contents;
import dev.ebb.testing.ManualClock;
import dev.ebb.testing.Replies;
import dev.ebb.testing.SimulatedDisk;
import dev.ebb.testing.TestClient;
import dev.ebb.testing.TestServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A folder on which servers run one after the other, by one clock. */
final class Folder implements AutoCloseable {
  static final String[] LOGGED = {"--appendonly", "yes", "--save", ""};
  static final String[] STRICT = {"--appendonly", "yes", "--appendfsync", "always", "--save", ""};

  final Path path;
  final ManualClock clock = new ManualClock();
  SimulatedDisk disk = new SimulatedDisk();
  TestServer server;
  TestClient client;

  Folder(Path path) {
    this.path = path;
  }

  /** Ends the running server as a kill would, and starts another. */
  Folder start(String... flags) {
    if (server != null) {
      close();
      disk = new SimulatedDisk();
    }
    server =
        new TestServer(
            new TestServer.Setting(clock, disk),
            Stream.concat(Stream.of("--dir", path.toString()), Stream.of(flags))
                .toArray(String[]::new));
    client = server.connect();
    return this;
  }

  /** Sends inline commands, lets the server finish all work, and returns the replies. */
  List<Object> send(String commands) {
    client.send(commands.replace(";", "\n") + "\n");
    pass(Duration.ZERO);
    return client.replies();
  }

  Object run(String command) {
    List<Object> replies = send(command);
    assertThat(replies).hasSize(1);
    return replies.get(0);
  }

  void pass(Duration duration) {
    server.advance(duration);
  }

  String info(String field) {
    return Replies.infoFields(server.connect().run("INFO")).get(field);
  }

  Map<String, Object> contents() {
    return Contents.of(server.connect()::run);
  }

  /** Each file's bytes, one char for each, by its path within the folder. */
  Map<String, String> files() {
    Map<String, String> files = new TreeMap<>();
    try (Stream<Path> all = Files.walk(path)) {
      for (Path file : all.filter(Files::isRegularFile).toList()) {
        files.put(path.relativize(file).toString(), Files.readString(file, ISO_8859_1));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return files;
  }

  void write(String name, String bytes) {
    try {
      Files.createDirectories(path.resolve(name).getParent());
      Files.writeString(path.resolve(name), bytes, ISO_8859_1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    if (server != null) {
      disk.release();
      server.close();
      server = null;
    }
  }
}
