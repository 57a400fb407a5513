package dev.ebb.testing;

import dev.ebb.disk.Disk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A disk whose jobs run when a test lets them, that fails on demand, and that knows what a crash
 * would leave: every change is a step, and a test can look at each.
 */
public final class SimulatedDisk extends Disk {
  /** What a file's syncs have secured, whatever it is called. */
  private static final class Inode {
    byte[] synced = {};
  }

  private static final class Jobs implements Executor {
    final List<Runnable> waiting = new ArrayList<>();
    boolean held;

    @Override
    public void execute(Runnable job) {
      if (held) {
        waiting.add(job);
      } else {
        job.run();
      }
    }
  }

  private final Jobs jobs;
  private final Map<FileChannel, Inode> opened = new HashMap<>();
  private final Map<Path, Inode> names = new HashMap<>();
  private final Map<Path, Inode> lastingNames = new HashMap<>();
  private Runnable beforeStep = () -> {};
  private IntPredicate fails = step -> false;
  private Predicate<Path> uncreatable = file -> false;
  private int steps;
  private int syncs;

  public SimulatedDisk() {
    this(new Jobs());
  }

  private SimulatedDisk(Jobs jobs) {
    super(jobs, () -> {});
    this.jobs = jobs;
  }

  /** Takes the files that a folder holds as synced. */
  public SimulatedDisk adopt(Path folder) {
    try (Stream<Path> all = Files.walk(folder)) {
      for (Path file : all.filter(Files::isRegularFile).toList()) {
        Inode inode = new Inode();
        inode.synced = Files.readAllBytes(file);
        names.put(file, inode);
        lastingNames.put(file, inode);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return this;
  }

  /** Makes jobs wait, as for a slow disk. */
  public void hold() {
    jobs.held = true;
  }

  /** Runs the jobs that wait. Later ones wait again. */
  public void runWaiting() {
    while (!jobs.waiting.isEmpty()) {
      runOne(0);
    }
  }

  /** Runs one of the jobs that wait, counted from the oldest and round again, if there is any. */
  public void runOne(int index) {
    if (!jobs.waiting.isEmpty()) {
      jobs.waiting.remove(Math.floorMod(index, jobs.waiting.size())).run();
    }
  }

  public int waitingJobs() {
    return jobs.waiting.size();
  }

  public void release() {
    jobs.held = false;
    runWaiting();
  }

  public void failAt(IntPredicate steps) {
    fails = steps;
  }

  public void refuseToCreate(Predicate<Path> files) {
    uncreatable = files;
  }

  public void beforeEachStep(Runnable observer) {
    beforeStep = observer;
  }

  public int steps() {
    return steps;
  }

  public int syncs() {
    return syncs;
  }

  /** The files after the process is killed now. */
  public Map<Path, byte[]> afterKill() {
    Map<Path, byte[]> files = new HashMap<>();
    try {
      for (Path name : names.keySet()) {
        files.put(name, Files.readAllBytes(name));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return files;
  }

  /** The files after the power fails now, if the names that were not synced survive, or if not. */
  public Map<Path, byte[]> afterPowerLoss(boolean namesSurvive) {
    Map<Path, byte[]> files = new HashMap<>();
    (namesSurvive ? names : lastingNames).forEach((name, inode) -> files.put(name, inode.synced));
    return files;
  }

  private void step() throws IOException {
    beforeStep.run();
    if (fails.test(steps++)) {
      throw new IOException("No space left on device");
    }
  }

  @Override
  public FileChannel create(Path file) throws IOException {
    step();
    if (uncreatable.test(file)) {
      throw new IOException("Too many open files");
    }
    FileChannel channel = super.create(file);
    Inode inode = names.computeIfAbsent(file, name -> new Inode());
    inode.synced = new byte[0];
    opened.put(channel, inode);
    return channel;
  }

  @Override
  public FileChannel open(Path file) throws IOException {
    step();
    FileChannel channel = super.open(file);
    opened.put(channel, names.computeIfAbsent(file, name -> new Inode()));
    return channel;
  }

  @Override
  public void write(FileChannel file, ByteBuffer bytes, long position) throws IOException {
    super.write(file, bytes.slice().limit(bytes.remaining() / 2), position);
    step();
    super.write(file, bytes, position);
  }

  @Override
  public void sync(FileChannel file) throws IOException {
    step();
    syncs++;
    ByteBuffer contents = ByteBuffer.allocate((int) file.size());
    file.read(contents, 0);
    opened.get(file).synced = contents.array();
  }

  @Override
  public void rename(Path from, Path to) throws IOException {
    step();
    super.rename(from, to);
    names.put(to, names.remove(from));
  }

  @Override
  public void delete(Path file) throws IOException {
    step();
    super.delete(file);
    names.remove(file);
  }

  @Override
  public void syncName(Path entry) throws IOException {
    step();
    Predicate<Path> isSibling = name -> name.getParent().equals(entry.getParent());
    lastingNames.keySet().removeIf(isSibling);
    names.keySet().stream()
        .filter(isSibling)
        .forEach(name -> lastingNames.put(name, names.get(name)));
  }
}
