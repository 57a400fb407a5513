package dev.ebb.disk;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.regex.Pattern;

/** Replaces a file so that a crash leaves either the old contents or the new. */
public final class AtomicFiles {
  /** EINVAL, EBADF and ENOTSUP, which Java gives only as text. */
  private static final Pattern CANNOT_SYNC_FOLDERS =
      Pattern.compile("Invalid argument|Bad file descriptor|[Nn]ot supported");

  private AtomicFiles() {}

  /**
   * Follows a symbolic link and keeps the permissions. A new file is readable by its owner only.
   */
  public static void replace(Path file, byte[] contents) throws IOException {
    boolean exists = Files.exists(file);
    Path target = exists ? file.toRealPath() : file.toAbsolutePath();
    Path folder = requireNonNull(target.getParent());

    Path temporary = Files.createTempFile(folder, ".rewrite-", ".tmp");
    try {
      try (FileChannel channel = FileChannel.open(temporary, WRITE)) {
        ByteBuffer remaining = ByteBuffer.wrap(contents);
        while (remaining.hasRemaining()) {
          channel.write(remaining);
        }
        if (exists && isPosix(target)) {
          copyAccess(target, temporary);
        }
        channel.force(true);
      }
      Files.move(temporary, target, ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(temporary);
    }
    syncName(target);
  }

  /** Makes it last that a file or folder has this name, where the file system has a way to. */
  static void syncName(Path entry) throws IOException {
    if (isPosix(entry)) {
      try (FileChannel folder = FileChannel.open(requireNonNull(entry.getParent()), READ)) {
        folder.force(true);
      } catch (IOException e) {
        if (!CANNOT_SYNC_FOLDERS.matcher(FileErrors.reason(e)).find()) {
          throw e;
        }
      }
    }
  }

  private static boolean isPosix(Path path) {
    return path.getFileSystem().supportedFileAttributeViews().contains("posix");
  }

  private static void copyAccess(Path from, Path to) throws IOException {
    PosixFileAttributes old = Files.readAttributes(from, PosixFileAttributes.class);
    var view = Files.getFileAttributeView(to, PosixFileAttributeView.class);
    view.setPermissions(old.permissions());
    try {
      view.setGroup(old.group());
      view.setOwner(old.owner());
    } catch (IOException notPrivileged) {
      // Only root may give a file away; for anyone else it stays the server's, as in Redis.
    }
  }
}
