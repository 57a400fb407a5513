package dev.ebb.rdb;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Pieces;
import dev.ebb.store.keyspace.Keyspace;
import dev.ebb.store.type.TemporaryValue;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ReadableByteChannel;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What {@link PayloadWriter} or another server wrote, with a known version and a good checksum. */
public final class Payload {
  private static final int FOOTER_BYTES = Short.BYTES + RdbFormat.CHECKSUM_BYTES;

  private final Bytes body;
  private final int version;

  private Payload(Bytes body, int version) {
    this.body = body;
    this.version = version;
  }

  /** Returns null if the version or the checksum is wrong. */
  public static @Nullable Payload of(Bytes bytes) {
    int bodyBytes = bytes.length() - FOOTER_BYTES;
    if (bodyBytes < 0) {
      return null;
    }
    ByteBuffer footer =
        ByteBuffer.wrap(bytes.range(bodyBytes, FOOTER_BYTES).toArray())
            .order(ByteOrder.LITTLE_ENDIAN);
    int version = Short.toUnsignedInt(footer.getShort());
    long[] checksum = {0};
    Pieces.forEach(
        bytes.range(0, bodyBytes + Short.BYTES),
        (array, offset, length) -> checksum[0] = Crc64.update(checksum[0], array, offset, length));
    long stated = footer.getLong();
    // Zero stands for no checksum.
    boolean intact = RdbFormat.isReadable(version) && (stated == 0 || stated == checksum[0]);
    return intact ? new Payload(bytes.range(0, bodyBytes), version) : null;
  }

  /**
   * Reads the value into an empty temporary value, and checks all of it.
   *
   * @param watcher runs after every few tens of kilobytes, and may throw to end the reading
   */
  public void readValue(Keyspace keyspace, TemporaryValue target, Runnable watcher)
      throws IOException {
    RdbInput input = input();
    try (ReadContext context = new ReadContext(input, keyspace)) {
      ValueReader reader = context.start(context.encodingOf(input.uint8(), version));
      for (long next = RdbReader.SLICE_WORK; !reader.finish(); input.spend(RdbReader.STEP_WORK)) {
        if (input.work() >= next) {
          watcher.run();
          next = input.work() + RdbReader.SLICE_WORK;
        }
      }
      if (!context.temporary.exists()) {
        throw input.fault("the collection is empty");
      }

      context.temporary.moveTo(target);
    }
  }

  /** Whether it has a version that only Valkey reads. */
  public boolean isValkeys() {
    return version >= RdbFormat.VALKEY_VERSION;
  }

  /** Reads what FUNCTION DUMP gave. Each source is void once the reader returns. */
  public void readFunctions(Keyspace keyspace, Consumer<Bytes> reader) throws IOException {
    RdbInput input = input();
    try (ReadContext context = new ReadContext(input, keyspace)) {
      while (input.remaining() > 0) {
        if (input.uint8() != RdbFormat.FUNCTION) {
          throw input.fault("given type is not a function");
        }
        boolean whole;
        do {
          whole = context.first.finish();
        } while (!whole);
        reader.accept(context.first.bytes());
        context.first.clear();
      }
    }
  }

  private RdbInput input() {
    RdbInput input = new RdbInput(new BodyChannel(), body.length());
    input.ignoreChecksum();
    return input;
  }

  private final class BodyChannel implements ReadableByteChannel {
    private int position;

    @Override
    public int read(ByteBuffer target) {
      int count = Math.min(target.remaining(), body.length() - position);
      body.copyTo(position, target.array(), target.arrayOffset() + target.position(), count);
      target.position(target.position() + count);
      position += count;
      return count;
    }

    @Override
    public boolean isOpen() {
      return true;
    }

    @Override
    public void close() {}
  }
}
