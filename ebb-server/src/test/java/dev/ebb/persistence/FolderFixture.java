package dev.ebb.persistence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test an empty folder. */
abstract class FolderFixture {
  @TempDir Path root;
  Folder folder;

  @BeforeEach
  final void makeFolder() throws IOException {
    folder = newFolder();
  }

  final Folder newFolder() throws IOException {
    return new Folder(Files.createTempDirectory(root, "data").toRealPath());
  }

  @AfterEach
  final void stopServer() {
    folder.close();
  }

  /** The start must fail with these words, and leave every file as it was. */
  final void assertRefusesToStart(String[] flags, String... words) {
    folder.close();
    Map<String, String> before = folder.files();
    assertThatThrownBy(() -> folder.start(flags)).hasMessageContainingAll(words);
    assertThat(folder.files()).isEqualTo(before);
  }
}
