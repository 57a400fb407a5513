package dev.ebb.rdb;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Slice;
import dev.ebb.store.type.ValueSlot;
import java.util.List;
import java.util.function.Consumer;

/**
 * Writes what DUMP gives.
 *
 * <pre>
 * payload   the code of an Encoding, the value, 2 bytes of version, 8 bytes of checksum
 * </pre>
 */
public final class PayloadWriter {
  private static final int BUFFER_BYTES = 1024;

  private final RdbOutput output;
  private long checksum;

  private PayloadWriter(boolean compresses, Consumer<Slice> sink) {
    output =
        new RdbOutput(
            BUFFER_BYTES,
            compresses,
            piece -> {
              checksum = Crc64.update(checksum, piece.array(), piece.offset(), piece.length());
              sink.accept(piece);
            });
  }

  /** Hands a sink the payload of a value, in the oldest version that can hold it. */
  public static void write(ValueSlot value, WriteOptions options, Consumer<Slice> sink) {
    PayloadWriter payload = new PayloadWriter(options.compresses(), sink);
    Encoding encoding = ValueWriter.encodingOf(value, options);
    payload.output.int8(encoding.code);
    ValueWriter writer = new ValueWriter(payload.output);
    writer.start(value, encoding);
    writer.writeAll();
    payload.end(encoding.version);
  }

  /** Hands a sink the payload of FUNCTION DUMP: each source after its opcode, and the same end. */
  public static void writeFunctions(List<Bytes> sources, boolean compresses, Consumer<Slice> sink) {
    PayloadWriter payload = new PayloadWriter(compresses, sink);
    for (Bytes source : sources) {
      payload.output.int8(RdbFormat.FUNCTION);
      payload.output.string(source);
    }
    payload.end(RdbFormat.FIRST_VERSION_WITH_FUNCTIONS);
  }

  private void end(int version) {
    output.int16(version);
    output.flush();
    output.int64(checksum);
    output.finish();
  }
}
