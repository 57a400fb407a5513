package dev.ebb.disk;

import static java.nio.file.StandardOpenOption.WRITE;

import dev.ebb.text.Words;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The snapshots that are being written or sent. Servers may share a folder, so each file has a name
 * of its own, and is locked while it is written. One that nobody has locked was left by a crash.
 */
public final class TemporaryFiles {
  private static final Logger LOG = LoggerFactory.getLogger(TemporaryFiles.class);
  private static final int NAME_BYTES = 6;
  private static final Pattern NAME = Pattern.compile("temp-(sync-)?[0-9a-f]{12}\\.rdb");

  private TemporaryFiles() {}

  public static String nameForSave(String runId) {
    return "temp-" + runId.substring(0, 2 * NAME_BYTES) + ".rdb";
  }

  public static String nameForSync(RandomGenerator random) {
    return "temp-sync-" + Words.randomHex(random, NAME_BYTES) + ".rdb";
  }

  /** Creates a file that is locked until it is closed. */
  public static FileChannel create(Disk disk, Path file) throws IOException {
    FileChannel channel = disk.create(file);
    tryLock(channel);
    return channel;
  }

  /** Where the file system has no locks, this fails for everyone, and so nothing is removed. */
  private static boolean tryLock(FileChannel channel) {
    try {
      return channel.tryLock() != null;
    } catch (IOException | OverlappingFileLockException e) {
      return false;
    }
  }

  /** Removes what crashes have left in a folder, the unfinished rewrite of a log included. */
  public static void removeAbandoned(Disk disk, Path folder, Path rewrite) {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "temp-*.rdb")) {
      for (Path file : files) {
        boolean isOurs =
            file.equals(rewrite) || NAME.matcher(String.valueOf(file.getFileName())).matches();
        if (isOurs && Files.isRegularFile(file) && isAbandoned(file)) {
          disk.delete(file);
          LOG.info("Removed {}, an unfinished snapshot of an earlier run", file);
        }
      }
    } catch (IOException | DirectoryIteratorException e) {
      LOG.warn("Unfinished snapshots in {} cannot be removed: {}", folder, e.toString());
    }
  }

  private static boolean isAbandoned(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file, WRITE)) {
      return tryLock(channel);
    }
  }
}
