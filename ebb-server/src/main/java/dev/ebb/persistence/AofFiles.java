package dev.ebb.persistence;

import dev.ebb.disk.Disk;
import dev.ebb.disk.FileErrors;
import java.io.IOException;
import java.io.SyncFailedException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Changes the parts of the append-only file so that, after any step, the manifest lists a whole
 * history. Its jobs run one at a time, except that {@link #append} may run beside {@link #sync}.
 * Each that fails can be tried again.
 */
final class AofFiles {
  private static final Logger LOG = LoggerFactory.getLogger(AofFiles.class);

  private final Disk disk;
  private final AofFolder folder;
  private Manifest manifest = Manifest.EMPTY;
  private Manifest.@Nullable Part increment;
  private @Nullable FileChannel channel;
  private long size;
  private boolean incrementIsNew;

  AofFiles(Disk disk, AofFolder folder) {
    this.disk = disk;
    this.folder = folder;
  }

  AofFolder folder() {
    return folder;
  }

  /** Goes on at the end of the files that have been loaded. */
  void resume(Manifest loaded) throws IOException {
    manifest = loaded;
    if (loaded.equals(Manifest.EMPTY)) {
      adoptSingleFile();
    } else if (Files.isRegularFile(folder.singleFile())) {
      Path aside = folder.forOutdatedSingleFile();
      LOG.warn(
          "{} is not part of the append-only file, and moves to {}", folder.singleFile(), aside);
      moveSingleFile(aside);
    }
    if (loaded.increments().isEmpty()) {
      startIncrement();
      listIncrement();
    } else {
      increment = loaded.increments().get(loaded.increments().size() - 1);
      close();
      channel = disk.open(folder.pathOf(increment));
      size = channel.size();
      // After a kill, what has just been loaded may be in no more than the kernel's cache.
      sync();
      disk.syncName(folder.manifest());
    }
  }

  /**
   * Makes the file of Redis 6 the base, as Redis 7 does. Left in place, it would pass for current.
   */
  private void adoptSingleFile() throws IOException {
    Manifest listing = folder.listingSingleFile();
    Path base = folder.pathOf(listing.parts().get(0));
    prepareFolder();
    writeTemporary(listing);
    publish(listing);
    moveSingleFile(base);
    LOG.info("Moved {} to {}", folder.singleFile(), base);
  }

  private void moveSingleFile(Path target) throws IOException {
    if (Files.isSymbolicLink(folder.singleFile())) {
      // A relative link would point elsewhere from inside the folder.
      disk.delete(folder.nextBase());
      disk.rename(
          Files.createSymbolicLink(folder.nextBase(), folder.singleFile().toRealPath()),
          folder.singleFile());
    }
    disk.rename(folder.singleFile(), target);
    disk.syncName(target);
    disk.syncName(folder.singleFile());
  }

  void prepareFolder() throws IOException {
    disk.createFolder(folder.path());
    disk.syncName(folder.path());
    if (Files.notExists(folder.manifest())) {
      disk.create(folder.nextManifest()).close();
      disk.syncName(folder.nextManifest());
    }
  }

  /**
   * What is appended from here on goes to a new file, which no manifest lists yet. If there can be
   * no new file, it goes to the old one.
   */
  void startIncrement() throws IOException {
    incrementIsNew = false;
    Manifest.Part next = folder.newPart(true, increment == null ? 0 : increment.sequence());
    FileChannel old = channel;
    channel = disk.create(folder.pathOf(next));
    increment = next;
    size = 0;
    incrementIsNew = true;
    if (old != null) {
      old.close();
    }
  }

  /** Adds a new file that is being appended to behind those of the manifest. */
  void listIncrement() throws IOException {
    if (incrementIsNew) {
      Manifest next = manifest.with(Objects.requireNonNull(increment));
      writeTemporary(next);
      publish(next);
    }
  }

  /** Lists only a finished rewrite, and the file that was started at its moment. */
  Manifest adoptBase() throws IOException {
    try {
      if (!incrementIsNew) {
        throw new IOException("no part starts where the rewrite ends");
      }
      sync();
      Manifest.Part base = folder.newPart(false, 0);
      Manifest next = new Manifest(base, List.of(Objects.requireNonNull(increment)));
      writeTemporary(next);
      disk.rename(folder.nextBase(), folder.pathOf(base));
      publish(next);
      return next;
    } finally {
      disk.delete(folder.nextBase());
    }
  }

  private void writeTemporary(Manifest next) throws IOException {
    disk.writeWhole(folder.nextManifest(), next.toBytes());
  }

  /** The names of the parts have to last before a manifest that lists them does. */
  private void publish(Manifest next) throws IOException {
    disk.syncName(folder.nextManifest());
    disk.rename(folder.nextManifest(), folder.manifest());
    disk.syncName(folder.manifest());
    manifest = next;
  }

  /**
   * Deletes what is older than the parts of a rewrite. Unlike the rest, this may run on any worker.
   */
  void deleteBefore(Manifest rewritten) throws IOException {
    for (AofFolder.Found found : folder.found()) {
      if (found.sequence() < rewritten.parts().get(found.isIncrement() ? 1 : 0).sequence()) {
        disk.delete(found.file());
      }
    }
  }

  void append(ByteBuffer piece) throws IOException {
    disk.write(Objects.requireNonNull(channel), piece, size);
    size += piece.remaining();
  }

  /**
   * @throws SyncFailedException after which the kernel may have dropped what was written
   */
  void sync() throws SyncFailedException {
    try {
      if (channel != null) {
        disk.sync(channel);
      }
    } catch (IOException e) {
      throw new SyncFailedException(FileErrors.reason(e));
    }
  }

  void close() throws IOException {
    FileChannel open = channel;
    channel = null;
    if (open != null) {
      open.close();
    }
  }
}
