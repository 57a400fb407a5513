package dev.ebb.persistence;

import dev.ebb.disk.FileErrors;
import java.io.IOException;
import java.nio.file.Path;

/** A file cannot be loaded. The message names the file and the cause. */
final class LoadException extends IOException {
  LoadException(Path file, IOException cause) {
    super("cannot load " + file + ": " + FileErrors.reason(cause), cause);
  }
}
