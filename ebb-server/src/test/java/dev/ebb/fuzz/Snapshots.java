package dev.ebb.fuzz;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** RDB files. The checksum is not checked, or no change would get past it. */
final class Snapshots implements Target {
  private final Harmless servers = new Harmless();

  @Override
  public List<byte[]> seeds() throws IOException {
    List<byte[]> seeds = new ArrayList<>();
    for (int version = 11; version <= 14; version++) {
      seeds.add(Scratch.fixture("version-" + version + ".rdb"));
    }
    for (byte[] body : new Payloads().seeds()) {
      String value = Target.textOf(body);
      seeds.addAll(
          Target.latin1(
              "REDIS0014"
                  + value.charAt(0)
                  + "\1k"
                  + value.substring(1)
                  + "\377"
                  + "\0".repeat(8)));
    }
    return seeds;
  }

  @Override
  public void feed(byte[] input) throws IOException {
    // A library's source runs without a time limit, and has a target of its own.
    if (!Target.textOf(input).contains("#!")) {
      try (Scratch folder = new Scratch()) {
        folder.write("dump.rdb", input);
        folder.load(servers, "--rdbchecksum", "no");
      }
    }
  }
}
