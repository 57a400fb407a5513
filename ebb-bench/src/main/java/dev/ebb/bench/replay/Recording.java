package dev.ebb.bench.replay;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.bench.client.BenchException;
import dev.ebb.bench.trace.Access;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/**
 * A trace that has been read once, in temporary files from which it can be played often.
 *
 * <p>Accesses that share a time are spread over the clock's step, or recency would be lost. A trace
 * whose time never moves gets a millisecond for each access. A step back is left out.
 */
final class Recording implements AutoCloseable {
  private static final List<Access.Kind> KINDS = List.of(Access.Kind.values());

  private final Path accessFile = Files.createTempFile("ebb-replay", ".accesses");
  private final Path instantFile = Files.createTempFile("ebb-replay", ".instants");
  private final DataOutputStream accesses = output(accessFile);

  /** Each time on the clock, and the number of accesses that have it. */
  private final DataOutputStream instants = output(instantFile);

  private long count;
  private long countAtInstant;
  private long firstMillis;
  private long lastMillis;
  private boolean wholeSeconds = true;

  Recording() throws IOException {}

  private static DataOutputStream output(Path file) throws IOException {
    return new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)));
  }

  private static DataInputStream input(Path file) throws IOException {
    return new DataInputStream(new BufferedInputStream(Files.newInputStream(file)));
  }

  void add(Access access) {
    try {
      if (count++ == 0) {
        firstMillis = access.millis();
        lastMillis = firstMillis;
      } else if (access.millis() > lastMillis) {
        endInstant();
        lastMillis = access.millis();
      }
      wholeSeconds &= lastMillis % 1000 == 0;
      countAtInstant++;
      accesses.writeByte(KINDS.indexOf(access.kind()));
      accesses.writeInt(access.database());
      accesses.writeInt(access.key().length());
      accesses.write(access.key().getBytes(ISO_8859_1));
      accesses.writeInt(access.valueBytes());
      accesses.writeLong(access.ttlMillis());
    } catch (IOException e) {
      throw new BenchException("cannot write " + accessFile + ": " + e.getMessage(), e);
    }
  }

  private void endInstant() throws IOException {
    instants.writeLong(lastMillis - firstMillis);
    instants.writeLong(countAtInstant);
    countAtInstant = 0;
  }

  void finish() throws IOException {
    endInstant();
    instants.close();
    accesses.close();
  }

  boolean hasClock() {
    return lastMillis > firstMillis;
  }

  /** Hands over each access, with its time counted from the first. */
  void play(Consumer<Access> player) throws IOException {
    long stepMillis = !hasClock() ? count : wholeSeconds ? 1000 : 1;
    try (DataInputStream times = input(instantFile);
        DataInputStream in = input(accessFile)) {
      for (long left = count; left > 0; ) {
        long millis = times.readLong();
        long sharing = times.readLong();
        double gapMillis = (double) stepMillis / (double) sharing;
        for (long i = 0; i < sharing; i++, left--) {
          BenchException.throwIfInterrupted();
          player.accept(
              new Access(
                  millis + (long) ((double) i * gapMillis),
                  KINDS.get(in.readByte()),
                  in.readInt(),
                  new String(in.readNBytes(in.readInt()), ISO_8859_1),
                  in.readInt(),
                  in.readLong()));
        }
      }
    }
  }

  @Override
  public void close() throws IOException {
    try (accesses;
        instants) {
      Files.delete(accessFile);
      Files.delete(instantFile);
    }
  }
}
