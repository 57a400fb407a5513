package dev.ebb.lua.compiler;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.lua.value.Buffer;
import dev.ebb.lua.value.LuaError;
import dev.ebb.lua.value.LuaString;
import dev.ebb.lua.value.Meter;
import dev.ebb.lua.value.NumberParser;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Reads tokens, one ahead of the parser. */
final class Lexer {
  private static final int END = -1;
  private static final int MAX_QUOTED = 1024;

  /** About what a token comes to in the tree and in code. */
  private static final int BYTES_PER_TOKEN = 80;

  private final byte[] text;
  private final LuaString source;
  private final Meter meter;
  private final Map<LuaString, LuaString> strings = new HashMap<>();
  private int at;
  private int start;
  private long tokens;

  Token token = Token.EOF;

  /** The name, string or number that the token stands for. */
  Object value = LuaString.EMPTY;

  int line = 1;

  /** The line on which the token before this one ended. */
  int previousLine = 1;

  Lexer(byte[] text, LuaString source, Meter meter) {
    this.text = text;
    this.source = source;
    this.meter = meter;
    meter.scanned(text.length);
    advance();
  }

  void advance() {
    meter.work(10);
    meter.checkFits(++tokens * BYTES_PER_TOKEN + at);
    previousLine = line;
    skipBlanks();
    start = at;
    token = read();
  }

  boolean accept(Token wanted) {
    if (token != wanted) {
      return false;
    }
    advance();
    return true;
  }

  void expect(Token wanted) {
    if (!accept(wanted)) {
      throw error("'" + wanted.text + "' expected");
    }
  }

  void expectClosing(Token closer, Token opener, int openedAt) {
    if (token != closer && openedAt != line) {
      throw error(
          "'%s' expected (to close '%s' at line %d)".formatted(closer.text, opener.text, openedAt));
    }
    expect(closer);
  }

  LuaString expectName() {
    Object name = value;
    expect(Token.NAME);
    return (LuaString) name;
  }

  /** Whether the token after this one is a single equals sign. */
  boolean isBeforeAssign() {
    int savedAt = at;
    int savedLine = line;
    skipBlanks();
    boolean found = peek(0) == '=' && peek(1) != '=';
    at = savedAt;
    line = savedLine;
    return found;
  }

  LuaError error(String message) {
    if (token == Token.STRAY && (text[start] == 127 || (text[start] & 0xFF) < ' ')) {
      return errorNear(message, "char(" + text[start] + ")");
    }
    return errorNear(message, token == Token.EOF ? token.text : spelling());
  }

  LuaError plainError(String message) {
    return Compiler.error(source, line, message);
  }

  private LuaError errorNear(String message, String near) {
    return plainError(message + " near '" + near + "'");
  }

  private String spelling() {
    return new String(text, start, Math.min(at - start, MAX_QUOTED), ISO_8859_1);
  }

  private void skipBlanks() {
    while (true) {
      if (isAtLineBreak()) {
        skipLineBreak();
      } else if (NumberParser.isSpace(peek(0))) {
        at++;
      } else if (peek(0) == '-' && peek(1) == '-') {
        at += 2;
        skipComment();
      } else {
        return;
      }
    }
  }

  private void skipComment() {
    if (peek(0) == '[' && bracketLevel() >= 0) {
      readLong("comment");
      return;
    }
    while (peek(0) != END && !isAtLineBreak()) {
      at++;
    }
  }

  private Token read() {
    int first = peek(0);
    if (first == END) {
      return Token.EOF;
    }
    if (isDigit(first) || (first == '.' && isDigit(peek(1)))) {
      return readNumber();
    }
    if (isWordPart(first)) {
      skipWord();
      value = shared(LuaString.copyOf(text, start, at, meter));
      return Token.spelled(spelling(), Token.NAME);
    }
    if (first == '"' || first == '\'') {
      value = shared(readQuoted(first));
      return Token.STRING;
    }
    if (first == '[' && bracketLevel() >= 0) {
      value = shared(readLong("string").build());
      return Token.STRING;
    }
    return readSymbol(first);
  }

  private Token readSymbol(int first) {
    at++;
    if (first == '[' && peek(0) == '=') {
      while (peek(0) == '=') {
        at++;
      }
      throw errorNear("invalid long string delimiter", spelling());
    }
    if (first == '.' && peek(0) == '.') {
      at += peek(1) == '.' ? 2 : 1;
    } else if (peek(0) == '=' && "=~<>".indexOf(first) >= 0) {
      at++;
    }
    return Token.spelled(spelling(), Token.STRAY);
  }

  private Token readNumber() {
    while (isDigit(peek(0)) || peek(0) == '.') {
      at++;
    }
    if ((peek(0) | 0x20) == 'e' && (peek(1) == '+' || peek(1) == '-')) {
      at += 2;
    }
    skipWord();
    Double number = NumberParser.parse(Arrays.copyOfRange(text, start, at));
    if (number == null) {
      throw errorNear("malformed number", spelling());
    }
    value = number;
    return Token.NUMBER;
  }

  private LuaString readQuoted(int quote) {
    var content = new Buffer(meter);
    at++;
    while (peek(0) != quote) {
      if (peek(0) == END || isAtLineBreak()) {
        throw errorNear("unfinished string", peek(0) == END ? Token.EOF.text : spelling());
      }
      int next = text[at++];
      content.add(next == '\\' && peek(0) != END ? readEscape() : next);
    }
    at++;
    return content.build();
  }

  private int readEscape() {
    if (isAtLineBreak()) {
      skipLineBreak();
      return '\n';
    }
    if (!isDigit(peek(0))) {
      int letter = text[at++];
      int known = "abtnvfr".indexOf(letter);
      return known < 0 ? letter : 7 + known; // their codes follow one another
    }
    int backslash = at - 1;
    int code = 0;
    while (at - backslash <= 3 && isDigit(peek(0))) {
      code = 10 * code + text[at++] - '0';
    }
    if (code > 255) {
      at = backslash;
      throw errorNear("escape sequence too large", spelling());
    }
    return code;
  }

  /** At a bracket: the number of equals signs between it and its twin, or -1 if it has none. */
  private int bracketLevel() {
    int level = 0;
    while (peek(1 + level) == '=') {
      level++;
    }
    return peek(1 + level) == peek(0) ? level : -1;
  }

  private Buffer readLong(String what) {
    int level = bracketLevel();
    at += level + 2;
    if (isAtLineBreak()) {
      skipLineBreak();
    }
    var content = new Buffer(meter);
    while (peek(0) != ']' || bracketLevel() != level) {
      if (peek(0) == END) {
        throw errorNear("unfinished long " + what, Token.EOF.text);
      }
      if (isAtLineBreak()) {
        skipLineBreak();
        content.add('\n');
      } else {
        content.add(text[at++]);
      }
    }
    at += level + 2;
    return content;
  }

  private LuaString shared(LuaString string) {
    return strings.computeIfAbsent(string, first -> first);
  }

  private boolean isAtLineBreak() {
    return peek(0) == '\n' || peek(0) == '\r';
  }

  private void skipLineBreak() {
    int first = text[at++];
    if (isAtLineBreak() && peek(0) != first) {
      at++;
    }
    line++;
  }

  private void skipWord() {
    while (isWordPart(peek(0))) {
      at++;
    }
  }

  private static boolean isDigit(int character) {
    return character >= '0' && character <= '9';
  }

  private static boolean isWordPart(int character) {
    int lower = character | 0x20;
    return (lower >= 'a' && lower <= 'z') || character == '_' || isDigit(character);
  }

  private int peek(int ahead) {
    return at + ahead < text.length ? text[at + ahead] & 0xFF : END;
  }
}
