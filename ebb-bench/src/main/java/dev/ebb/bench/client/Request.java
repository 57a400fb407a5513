package dev.ebb.bench.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;

/** Encodes commands. */
public final class Request {
  private Request() {}

  /** One command as a RESP array. A {@code byte[]} is sent as it is, anything else as its text. */
  public static byte[] of(Object... words) {
    var out = new ByteArrayOutputStream(128);
    header(out, '*', words.length);
    for (Object word : words) {
      byte[] bytes = word instanceof byte[] raw ? raw : word.toString().getBytes(UTF_8);
      header(out, '$', bytes.length);
      out.writeBytes(bytes);
      endLine(out);
    }
    return out.toByteArray();
  }

  private static void header(ByteArrayOutputStream out, char type, int length) {
    out.write(type);
    out.writeBytes(Integer.toString(length).getBytes(UTF_8));
    endLine(out);
  }

  private static void endLine(ByteArrayOutputStream out) {
    out.write('\r');
    out.write('\n');
  }
}
