package dev.ebb.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.differential.Workload;
import dev.ebb.rdb.Crc64;
import dev.ebb.rdb.OldForms;
import dev.ebb.testing.Replies;
import dev.ebb.testing.Resp;
import dev.ebb.testing.TestClient;
import dev.ebb.testing.TestServer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The body of what RESTORE takes. The version and the checksum are added here. */
final class Payloads implements Target {
  private static final short VERSION = 14;
  private static final int FOOTER_BYTES = Short.BYTES + Long.BYTES;

  private final TestServer server = new Harmless().start();

  @Override
  public List<byte[]> seeds() {
    List<String> payloads = new ArrayList<>(OldForms.payloads().map(String::valueOf).toList());
    TestClient client = server.connect();
    Workload workload = new Workload(2);
    for (int round = 0; round < 10; round++) {
      Stream.generate(workload::next)
          .limit(300)
          .flatMap(List::stream)
          .filter(request -> !request.get(0).equals("EVAL"))
          .forEach(request -> client.run(request.toArray()));
      Replies.list(client.run("KEYS", "*"))
          .forEach(key -> payloads.add((String) client.run("DUMP", key)));
    }
    client.disconnect();
    Harmless.checkAndEmpty(server);
    return Target.latin1(
        payloads.stream()
            .distinct()
            .map(payload -> payload.substring(0, payload.length() - FOOTER_BYTES))
            .toArray(String[]::new));
  }

  @Override
  public void feed(byte[] input) {
    ByteBuffer payload =
        ByteBuffer.allocate(input.length + FOOTER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    payload.put(input).putShort(VERSION);
    payload.putLong(Crc64.update(0, payload.array(), 0, payload.position()));
    TestClient client = server.connect();
    Harmless.assertNoFault(client.run("RESTORE", "k", 0, Target.textOf(payload.array())));
    // What was taken must survive being saved.
    if (client.run("DUMP", "k") instanceof String again) {
      assertThat(client.run("RESTORE", "copy", 0, again)).isEqualTo(Resp.OK);
    }
    client.disconnect();
    Harmless.checkAndEmpty(server);
  }
}
