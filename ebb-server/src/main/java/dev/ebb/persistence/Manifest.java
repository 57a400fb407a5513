package dev.ebb.persistence;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.text.Integers;
import dev.ebb.text.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The list of the files that make up the append-only file, in Redis's format. They are loaded in
 * order, the base first.
 *
 * <pre>
 * file appendonly.aof.2.base.rdb seq 2 type b
 * file appendonly.aof.5.incr.aof seq 5 type i
 * </pre>
 */
record Manifest(@Nullable Part base, List<Part> increments) {
  static final Manifest EMPTY = new Manifest(null, List.of());

  private static final int MAX_BYTES = 1 << 20;

  record Part(String name, long sequence) {}

  List<Part> parts() {
    return Stream.concat(Stream.ofNullable(base), increments.stream()).toList();
  }

  Manifest with(Part increment) {
    return new Manifest(base, Stream.concat(increments.stream(), Stream.of(increment)).toList());
  }

  byte[] toBytes() {
    StringBuilder text = new StringBuilder(base == null ? "" : line(base, 'b'));
    increments.forEach(increment -> text.append(line(increment, 'i')));
    return text.toString().getBytes(UTF_8);
  }

  private static String line(Part part, char type) {
    String name =
        part.name().matches("[\\w.-]+") ? part.name() : Words.quote(part.name().getBytes(UTF_8));
    return "file " + name + " seq " + part.sequence() + " type " + type + "\n";
  }

  static Manifest read(Path file) throws IOException {
    if (Files.size(file) > MAX_BYTES) {
      throw new IOException("it is longer than " + MAX_BYTES + " bytes");
    }
    // People edit this file by hand to restore a backup, so an editor's mark is passed over.
    String text = new String(Files.readAllBytes(file), UTF_8).replaceFirst("^\uFEFF", "");
    Manifest manifest = EMPTY;
    int number = 0;
    for (String line : text.lines().toList()) {
      number++;
      try {
        manifest = line.isBlank() || line.startsWith("#") ? manifest : manifest.withLine(line);
      } catch (IOException | Words.UnbalancedQuotesException e) {
        throw new IOException("in line " + number + ": " + e.getMessage(), e);
      }
    }
    if (manifest.parts().isEmpty()) {
      throw new IOException("it lists no file");
    }
    return manifest;
  }

  private Manifest withLine(String line) throws IOException, Words.UnbalancedQuotesException {
    Map<String, String> fields = fieldsOf(line);
    String name = fields.getOrDefault("file", "");
    long sequence = Integers.parseOr(Bytes.of(fields.getOrDefault("seq", "").getBytes(UTF_8)), 0);
    if (!name.matches("[^/\\\\\\x00]+") || sequence <= 0) {
      throw new IOException("it needs a file name without a folder, and a positive seq");
    }
    Part part = new Part(name, sequence);
    String type = fields.getOrDefault("type", "");
    // History is what a rewrite has replaced, and Redis has not yet deleted.
    if (type.equals("h")) {
      return this;
    }
    if (type.equals("b") && base == null) {
      return new Manifest(part, increments);
    }
    if (type.equals("i")
        && (increments.isEmpty() || increments.get(increments.size() - 1).sequence() < sequence)) {
      return with(part);
    }
    throw new IOException(
        switch (type) {
          case "b" -> "there is a second base";
          case "i" -> "seq does not rise";
          default -> "the type is none of b, i and h";
        });
  }

  private static Map<String, String> fieldsOf(String line) throws Words.UnbalancedQuotesException {
    byte[] bytes = line.getBytes(UTF_8);
    List<byte[]> words = Words.split(bytes, 0, bytes.length);
    Map<String, String> fields = new HashMap<>();
    for (int i = 0; i + 1 < words.size(); i += 2) {
      fields.put(
          new String(words.get(i), UTF_8).toLowerCase(Locale.ROOT),
          new String(words.get(i + 1), UTF_8));
    }
    return fields;
  }
}
