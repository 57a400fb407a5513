package dev.ebb.lua.compiler;

import dev.ebb.lua.value.LuaString;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Parses expressions. Function bodies hold statements, which the subclass parses. */
abstract class ExpressionParser {
  private static final int MAX_NESTING = 200;
  private static final int UNARY_PRECEDENCE = 7;

  final Lexer lexer;
  Scope scope;
  private int nesting;

  ExpressionParser(Lexer lexer) {
    this.lexer = lexer;
    scope = new Scope(null, lexer, 0);
  }

  /** Parses parameters and a body, up to and with its {@code end}. */
  abstract Expr.Function function(boolean isMethod, int line);

  final void descend() {
    if (++nesting >= MAX_NESTING) {
      throw lexer.plainError("chunk has too many syntax levels");
    }
  }

  final void ascend() {
    nesting--;
  }

  final List<Expr> expressions() {
    List<Expr> list = new ArrayList<>();
    do {
      list.add(expression());
    } while (lexer.accept(Token.COMMA));
    return list;
  }

  final Expr expression() {
    return tighterThan(0);
  }

  private Expr tighterThan(int floor) {
    descend();
    Expr left = unary();
    while (precedence(lexer.token) > floor) {
      Token operator = lexer.token;
      lexer.advance();
      boolean rightToLeft = operator == Token.CONCAT || operator == Token.CARET;
      Expr right = tighterThan(precedence(operator) - (rightToLeft ? 1 : 0));
      left = new Expr.Binary(operator, left, right, lexer.previousLine);
    }
    ascend();
    return left;
  }

  private static int precedence(Token operator) {
    return switch (operator) {
      case OR -> 1;
      case AND -> 2;
      case EQUAL, NOT_EQUAL, LESS, GREATER, AT_MOST, AT_LEAST -> 3;
      case CONCAT -> 4;
      case PLUS, MINUS -> 5;
      case STAR, SLASH, PERCENT -> 6;
      case CARET -> 8;
      default -> 0;
    };
  }

  private Expr unary() {
    Token operator = lexer.token;
    if (operator != Token.NOT && operator != Token.MINUS && operator != Token.HASH) {
      return simple();
    }
    lexer.advance();
    Expr operand = tighterThan(UNARY_PRECEDENCE);
    if (operator == Token.MINUS
        && operand instanceof Expr.Constant constant
        && constant.value() instanceof Double number) {
      return new Expr.Constant(-number);
    }
    return new Expr.Unary(operator, operand, lexer.previousLine);
  }

  private Expr simple() {
    return switch (lexer.token) {
      case NUMBER, STRING -> constant(lexer.value);
      case NIL -> constant(null);
      case TRUE -> constant(true);
      case FALSE -> constant(false);
      case DOTS -> varargs();
      case OPEN_BRACE -> table();
      case FUNCTION -> {
        lexer.advance();
        yield function(false, lexer.line);
      }
      default -> suffixed();
    };
  }

  private Expr constant(@Nullable Object value) {
    lexer.advance();
    return new Expr.Constant(value);
  }

  private Expr varargs() {
    if (!scope.hasVarargs) {
      throw lexer.error("cannot use '...' outside a vararg function");
    }
    scope.usesVarargs = true;
    lexer.advance();
    return new Expr.Varargs();
  }

  /** A name or a group, with all the indexes and calls that follow it. */
  final Expr suffixed() {
    Expr result = primary();
    while (true) {
      switch (lexer.token) {
        case DOT -> result = field(result);
        case OPEN_BRACKET -> result = new Expr.Index(result, bracketed(), lexer.previousLine);
        case OPEN_PAREN, OPEN_BRACE, STRING -> result = call(result, null);
        case COLON -> {
          lexer.advance();
          result = call(result, lexer.expectName());
        }
        default -> {
          return result;
        }
      }
    }
  }

  /** At a dot or a colon: the table's field of the name that follows. */
  final Expr field(Expr table) {
    lexer.advance();
    return new Expr.Index(table, new Expr.Constant(lexer.expectName()), lexer.previousLine);
  }

  private Expr primary() {
    if (lexer.token == Token.NAME) {
      return scope.resolve(lexer.expectName());
    }
    int line = lexer.line;
    if (!lexer.accept(Token.OPEN_PAREN)) {
      throw lexer.error("unexpected symbol");
    }
    Expr inner = expression();
    lexer.expectClosing(Token.CLOSE_PAREN, Token.OPEN_PAREN, line);
    return new Expr.Group(inner);
  }

  private Expr bracketed() {
    lexer.advance();
    Expr key = expression();
    lexer.expect(Token.CLOSE_BRACKET);
    return key;
  }

  private Expr call(Expr target, @Nullable LuaString method) {
    int line = lexer.line;
    List<Expr> arguments =
        switch (lexer.token) {
          case STRING -> List.of(constant(lexer.value));
          case OPEN_BRACE -> List.of(table());
          case OPEN_PAREN -> parenthesized();
          default -> throw lexer.error("function arguments expected");
        };
    return new Expr.Call(target, method, arguments, line);
  }

  private List<Expr> parenthesized() {
    int line = lexer.line;
    if (line != lexer.previousLine) {
      throw lexer.error("ambiguous syntax (function call x new statement)");
    }
    lexer.advance();
    List<Expr> arguments = lexer.token == Token.CLOSE_PAREN ? List.of() : expressions();
    lexer.expectClosing(Token.CLOSE_PAREN, Token.OPEN_PAREN, line);
    return arguments;
  }

  private Expr table() {
    int line = lexer.line;
    lexer.advance();
    List<Expr.Field> fields = new ArrayList<>();
    while (lexer.token != Token.CLOSE_BRACE) {
      Expr key = null;
      if (lexer.token == Token.OPEN_BRACKET) {
        key = bracketed();
      } else if (lexer.token == Token.NAME && lexer.isBeforeAssign()) {
        key = constant(lexer.value);
      }
      if (key != null) {
        lexer.expect(Token.ASSIGN);
      }
      fields.add(new Expr.Field(key, expression(), lexer.previousLine));
      if (!lexer.accept(Token.COMMA) && !lexer.accept(Token.SEMICOLON)) {
        break;
      }
    }
    lexer.expectClosing(Token.CLOSE_BRACE, Token.OPEN_BRACE, line);
    return new Expr.Table(fields);
  }
}
