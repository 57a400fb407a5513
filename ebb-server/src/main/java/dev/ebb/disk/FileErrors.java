package dev.ebb.disk;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;

/** The operating system's words for a failure, which the JDK drops for the commonest ones. */
public final class FileErrors {
  private FileErrors() {}

  public static String reason(IOException failure) {
    if (failure instanceof NoSuchFileException) {
      return "No such file or directory";
    }
    if (failure instanceof AccessDeniedException) {
      return "Permission denied";
    }
    if (failure instanceof FileSystemException withPath && withPath.getReason() != null) {
      return withPath.getReason();
    }
    return String.valueOf(failure.getMessage());
  }
}
