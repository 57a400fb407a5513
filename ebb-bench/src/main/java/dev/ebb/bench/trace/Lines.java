package dev.ebb.bench.trace;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.commons.compress.compressors.CompressorStreamFactory.BZIP2;
import static org.apache.commons.compress.compressors.CompressorStreamFactory.GZIP;
import static org.apache.commons.compress.compressors.CompressorStreamFactory.XZ;
import static org.apache.commons.compress.compressors.CompressorStreamFactory.ZSTANDARD;

import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.StringReader;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.compress.compressors.CompressorException;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.SequenceReader;

/** The text of a trace, whose first lines can be looked at before it is read. */
final class Lines {
  private static final int HEAD_LINES = 100;
  private static final Set<String> COMPRESSIONS = Set.of(GZIP, BZIP2, XZ, ZSTANDARD);

  private final BufferedReader reader;
  private final List<String> head = new ArrayList<>();

  /** The line that is being looked at, from 1. */
  long number = 1;

  Lines(InputStream file) throws IOException {
    BOMInputStream bytes =
        BOMInputStream.builder()
            .setInputStream(decompressed(new BufferedInputStream(file)))
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get();
    Charset named = bytes.hasBOM() ? Charset.forName(bytes.getBOMCharsetName()) : UTF_8;
    // Keys are bytes, which Latin-1 leaves as they are.
    reader =
        new BufferedReader(new InputStreamReader(bytes, named.equals(UTF_8) ? ISO_8859_1 : named));
    for (int filled = 0; filled < HEAD_LINES; ) {
      String line = reader.readLine();
      if (line == null) {
        break;
      }
      head.add(line);
      if (line.indexOf('\0') >= 0) {
        throw new BadRow("this is neither text nor text in gzip, bzip2, xz or zstd");
      }
      filled += line.isBlank() ? 0 : 1;
    }
  }

  private static InputStream decompressed(BufferedInputStream file) throws IOException {
    String compression;
    try {
      compression = CompressorStreamFactory.detect(file);
    } catch (CompressorException notCompressed) {
      return file;
    }
    return COMPRESSIONS.contains(compression)
        ? new CompressorStreamFactory(true).createCompressorInputStream(compression, file)
        : file;
  }

  List<String> head() {
    return head;
  }

  /** All that follows so many lines of the head. */
  Reader after(int skipped) {
    var rest = new StringBuilder();
    head.subList(skipped, head.size()).forEach(line -> rest.append(line).append('\n'));
    return new SequenceReader(new StringReader(rest.toString()), reader);
  }

  /** Hands over each line that is not blank, stripped, after so many lines of the head. */
  void forEachAfter(int skipped, Consumer<String> action) throws IOException {
    var rest = new BufferedReader(after(skipped));
    number = skipped + 1L;
    for (String line = rest.readLine(); line != null; line = rest.readLine()) {
      if (!line.isBlank()) {
        action.accept(line.strip());
      }
      number++;
    }
  }
}
