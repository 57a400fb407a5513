package dev.ebb.disk;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Executor;

/**
 * Every way in which Ebb changes its data files, and the threads that wait for them. Tests override
 * the methods to fail, or to crash, at each step.
 */
public class Disk {
  private final Executor threads;
  private final Runnable wakeUp;

  /**
   * @param threads runs a job of each {@link IoWorker} at once
   * @param wakeUp ends the data thread's sleep, from any thread
   */
  public Disk(Executor threads, Runnable wakeUp) {
    this.threads = threads;
    this.wakeUp = wakeUp;
  }

  public final IoWorker newWorker() {
    return new IoWorker(threads, wakeUp);
  }

  /** Opens an empty file, in place of any that has the name. */
  public FileChannel create(Path file) throws IOException {
    return FileChannel.open(file, CREATE, TRUNCATE_EXISTING, READ, WRITE);
  }

  public FileChannel open(Path file) throws IOException {
    return FileChannel.open(file, READ, WRITE);
  }

  /** Writes all of the bytes. After a failure, the same call can be made again. */
  public void write(FileChannel file, ByteBuffer bytes, long position) throws IOException {
    ByteBuffer rest = bytes.slice();
    while (rest.hasRemaining()) {
      file.write(rest, position + rest.position());
    }
  }

  /** Creates a small file, whose contents last when this returns. */
  public final void writeWhole(Path file, byte[] contents) throws IOException {
    try (FileChannel channel = create(file)) {
      write(channel, ByteBuffer.wrap(contents), 0);
      sync(channel);
    }
  }

  public void sync(FileChannel file) throws IOException {
    file.force(false);
  }

  /** Atomic, but lasting only once the folder has been synced. */
  public void rename(Path from, Path to) throws IOException {
    Files.move(from, to, ATOMIC_MOVE);
  }

  public void delete(Path file) throws IOException {
    Files.deleteIfExists(file);
  }

  public void createFolder(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      Files.createDirectory(folder);
    }
  }

  /** Makes it last that a file or folder has this name. */
  public void syncName(Path entry) throws IOException {
    AtomicFiles.syncName(entry);
  }
}
