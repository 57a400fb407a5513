package dev.ebb.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The scripts in bin/, in a small checkout with stand-ins for Java and Maven. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "the stand-ins use /proc")
class LaunchersTest {
  private static final String SOURCE = "ebb-store/src/main/java/Store.java";

  @TempDir Path folder;
  private Path checkout;
  private Path jar;
  private final Map<String, String> env = new HashMap<>();

  @BeforeEach
  void createCheckout() throws IOException {
    folder = folder.toRealPath();
    checkout = folder.resolve("my checkout");
    jar = checkout.resolve("ebb-server/target/ebb-server.jar");
    for (String file :
        List.of("pom.xml", "ebb-store/pom.xml", "ebb-store/src/test/Test.java", SOURCE)) {
      write(checkout.resolve(file), "");
    }
    Files.createDirectory(checkout.resolve("bin"));
    for (String script : List.of("ebb-server", "ebb-bench", "launch.sh")) {
      Files.copy(
          Path.of("../bin", script),
          checkout.resolve("bin/" + script),
          StandardCopyOption.COPY_ATTRIBUTES);
    }
    backdateCheckout();
    script(
        "a jdk/bin/java",
        "printf '%s\\n' \"pid $$\" \"in $PWD\" \"$@\"; readlink /proc/$$/fd/* || true");
    write(folder.resolve("a jdk/release"), "JAVA_VERSION=\"17.0.15\"\n");
    script(
        "tools/mvn",
        """
        while [ "$1" != -pl ]; do shift; done
        echo "maven output"
        echo "$2" >>../builds
        wc -l <../builds >"$2/target/$2.jar"
        exit "${BUILD_STATUS:-0}"
        """);
    env.put("JAVA_HOME", folder.resolve("a jdk").toString());
    env.put("PATH", folder.resolve("tools") + ":" + System.getenv("PATH"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"ebb-server", "ebb-bench"})
  void becomesTheJvmInTheCallersFolderWithoutTheLock(String launcher) throws Exception {
    Path link =
        Files.createSymbolicLink(folder.resolve("link"), Path.of("my checkout/bin", launcher));
    Process process = start(link, "my.conf", "--save", "");
    Outcome outcome = finish(process);

    assertThat(outcome.out().lines())
        .startsWith("pid " + process.pid(), "in " + folder)
        .containsSequence(
            "-jar",
            checkout + "/" + launcher + "/target/" + launcher + ".jar",
            "my.conf",
            "--save",
            "")
        .doesNotContain(checkout.toString(), "maven output");
    assertThat(builds()).containsExactly(launcher);
  }

  @Test
  void theCLocaleGivesWayToUtf8() throws Exception {
    script("a jdk/bin/java", "echo \"$LC_ALL\"");
    env.put("LC_ALL", "C");

    assertThat(finish(start(checkout.resolve("bin/ebb-server"))).out()).isEqualTo("C.UTF-8\n");
  }

  @Test
  void concurrentStartsBuildOnce() throws Exception {
    var processes = new ArrayList<Process>();
    for (int i = 0; i < 8; i++) {
      processes.add(start(checkout.resolve("bin/ebb-server")));
    }
    for (Process process : processes) {
      assertThat(finish(process).status()).isZero();
    }
    assertThat(builds()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"pom.xml", "ebb-store/pom.xml", SOURCE})
  void editRebuildsWithoutOverwritingTheRunningJar(String file) throws Exception {
    launch();
    backdateCheckout();
    try (InputStream running = Files.newInputStream(jar)) {
      write(checkout.resolve(file), "edited");
      launch();

      assertThat(running).hasContent("1\n");
      assertThat(jar).hasContent("2");
    }
  }

  @Test
  void deletedSourceRebuildsButAnEditedTestDoesNot() throws Exception {
    launch();
    backdateCheckout();
    write(checkout.resolve("ebb-store/src/test/Test.java"), "edited");
    launch();
    assertThat(builds()).hasSize(1);

    Files.delete(checkout.resolve(SOURCE));
    launch();
    assertThat(builds()).hasSize(2);
  }

  @Test
  void failedBuildStartsNothingAndLeavesNoJar() throws Exception {
    env.put("BUILD_STATUS", "1");
    Outcome outcome = launch();

    assertThat(outcome.status()).isEqualTo(1);
    assertThat(outcome.out()).isEmpty();
    assertThat(outcome.err()).contains("maven output").endsWith("ebb-server: the build failed\n");
    assertThat(jar).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.8.0_452", "11.0.27", "16"})
  void oldJavaIsRefusedWithOrWithoutAReleaseFile(String version) throws Exception {
    write(folder.resolve("a jdk/release"), "JAVA_VERSION=\"" + version + "\"\n");
    assertRefused("is Java " + version + ", but 17 or later is needed");

    env.remove("JAVA_HOME");
    script("tools/java", "echo 'openjdk version \"" + version + "\" 2025-04-15' >&2");
    assertRefused("tools/java is Java " + version);
  }

  @Test
  void wrongJavaHomeIsRefused() throws Exception {
    env.put("JAVA_HOME", folder.toString());
    assertRefused("has no bin/java");
  }

  @Test
  void newerOptionsGoOnlyToAJavaThatKnowsThem() throws Exception {
    assertThat(launch().out()).doesNotContain("--sun-misc-unsafe-memory-access");

    write(folder.resolve("a jdk/release"), "JAVA_VERSION=\"25\"\n");
    assertThat(launch().out())
        .contains("--sun-misc-unsafe-memory-access=allow", "--enable-native-access=ALL-UNNAMED");
  }

  @Test
  void usersOptionsComeLastAndMayChooseTheCollector() throws Exception {
    env.put("EBB_JAVA_OPTS", " -XX:+UseG1GC\n *");

    assertThat(launch().out().lines())
        .containsSequence("-XX:-UseSerialGC", "-XX:+UseG1GC", "*", "-jar");
  }

  private void assertRefused(String reason) throws Exception {
    Outcome outcome = launch();
    assertThat(outcome.status()).isEqualTo(1);
    assertThat(outcome.err()).hasLineCount(1).contains(reason);
  }

  private Outcome launch() throws Exception {
    return finish(start(checkout.resolve("bin/ebb-server")));
  }

  private Process start(Path launcher, String... arguments) throws IOException {
    var builder =
        new ProcessBuilder(
            Stream.concat(Stream.of(launcher.toString()), Stream.of(arguments)).toList());
    builder.environment().clear();
    builder.environment().putAll(env);
    return builder.directory(folder.toFile()).start();
  }

  private static Outcome finish(Process process) throws Exception {
    String out = new String(process.getInputStream().readAllBytes(), UTF_8);
    String err = new String(process.getErrorStream().readAllBytes(), UTF_8);
    return new Outcome(process.waitFor(), out, err);
  }

  private List<String> builds() throws IOException {
    return Files.readAllLines(folder.resolve("builds"));
  }

  /** Makes the next change the newest, however coarse the file system's clock. */
  private void backdateCheckout() throws IOException {
    try (Stream<Path> paths = Files.walk(checkout)) {
      for (Path path : paths.toList()) {
        Files.setLastModifiedTime(path, FileTime.fromMillis(1_000_000_000_000L));
      }
    }
  }

  private void script(String name, String body) throws IOException {
    write(folder.resolve(name), "#!/bin/sh\n" + body + "\n");
    Files.setPosixFilePermissions(
        folder.resolve(name), PosixFilePermissions.fromString("rwx------"));
  }

  private static void write(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    Files.writeString(file, text);
  }
}
