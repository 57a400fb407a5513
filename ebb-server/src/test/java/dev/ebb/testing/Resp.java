package dev.ebb.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * Encodes requests and decodes replies for tests. A bulk string becomes a {@code String} with one
 * char for each byte, an integer a {@code Long}, an array a {@code List}, and RESP2's nil bulk
 * {@code null}. Every other type keeps its marker, in a {@link Line} or an {@link Aggregate}.
 */
public final class Resp {
  public static final Line OK = status("OK");

  /** A reply such as {@code +OK}, {@code -ERR ...}, {@code _} or {@code *-1}. */
  public record Line(char type, String text) {}

  /** A RESP3 map (keys and values in turn), set or push. */
  public record Aggregate(char type, List<Object> elements) {}

  private Resp() {}

  public static Line status(String text) {
    return new Line('+', text);
  }

  public static Line error(String text) {
    return new Line('-', text);
  }

  public static String encode(Object... arguments) {
    StringBuilder frame = new StringBuilder("*" + arguments.length + "\r\n");
    for (Object argument : arguments) {
      String text = String.valueOf(argument);
      frame.append('$').append(text.length()).append("\r\n").append(text).append("\r\n");
    }
    return frame.toString();
  }

  public static Object decode(InputStream input) throws IOException {
    String line = readLine(input);
    char type = line.charAt(0);
    String rest = line.substring(1);
    return switch (type) {
      case ':' -> Long.parseLong(rest);
      case '$' -> rest.equals("-1") ? null : readBulk(input, rest);
      case '=' -> new Line(type, readBulk(input, rest));
      case '*' ->
          rest.equals("-1") ? new Line(type, rest) : readMany(input, Integer.parseInt(rest));
      case '%' -> new Aggregate(type, readMany(input, 2 * Integer.parseInt(rest)));
      case '~', '>' -> new Aggregate(type, readMany(input, Integer.parseInt(rest)));
      case '+', '-', '_', ',', '#', '(' -> new Line(type, rest);
      default -> throw new IOException("not a reply: " + line);
    };
  }

  private static List<Object> readMany(InputStream input, int count) throws IOException {
    List<Object> elements = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      elements.add(decode(input));
    }
    return elements;
  }

  private static String readBulk(InputStream input, String length) throws IOException {
    String text = new String(input.readNBytes(Integer.parseInt(length)), ISO_8859_1);
    if (!readLine(input).isEmpty()) {
      throw new IOException("a bulk string is longer than announced");
    }
    return text;
  }

  private static String readLine(InputStream input) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = input.read(); next != '\n'; next = input.read()) {
      if (next < 0) {
        throw new EOFException("the reply broke off after \"" + line + "\"");
      }
      line.append((char) next);
    }
    return line.substring(0, line.length() - 1);
  }
}
