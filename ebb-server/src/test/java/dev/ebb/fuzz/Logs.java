package dev.ebb.fuzz;

import dev.ebb.testing.Resp;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

/** A manifest, a zero byte, and the commands of the append-only file. */
final class Logs implements Target {
  private static final String MANIFEST =
      "# parts\nfile a.1.base.aof seq 1 type b\nfile old seq 1 type h\nfile \"a.2.incr.aof\" seq 2 type i\n";

  private final Harmless servers = new Harmless();

  @Override
  public List<byte[]> seeds() throws IOException {
    String commands = Target.textOf(Scratch.fixture("log/appendonly.aof.2.incr.aof"));
    String transaction =
        "#TS:1\r\n" + Resp.encode("MULTI") + Resp.encode("RPUSH", "l", 1) + Resp.encode("EXEC");
    return Target.latin1(MANIFEST + '\0' + commands, MANIFEST + '\0' + transaction);
  }

  @Override
  public void feed(byte[] input) throws IOException {
    List<byte[]> parts = Target.latin1((Target.textOf(input) + '\0').split("\0", 2));
    byte[] commands = Arrays.copyOf(parts.get(1), Math.max(0, parts.get(1).length - 1));
    try (Scratch folder = new Scratch()) {
      folder.write("appendonlydir/appendonly.aof.manifest", parts.get(0));
      folder.write(
          "appendonlydir/a.1.base.aof",
          Resp.encode("SET", "base", 1).getBytes(StandardCharsets.ISO_8859_1));
      folder.write("appendonlydir/a.2.incr.aof", commands);
      folder.load(servers, "--appendonly", "yes", "--appendfsync", "no");
    }
  }
}
