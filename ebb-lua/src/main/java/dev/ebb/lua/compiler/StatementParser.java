package dev.ebb.lua.compiler;

import dev.ebb.lua.value.LuaString;
import java.util.ArrayList;
import java.util.List;

/** Parses statements, and so whole chunks. */
final class StatementParser extends ExpressionParser {
  StatementParser(Lexer lexer) {
    super(lexer);
  }

  Expr.Function chunk() {
    scope.hasVarargs = true;
    List<Statement> body = statements();
    lexer.expect(Token.EOF);
    return new Expr.Function(List.of(), true, null, true, List.of(), body);
  }

  @Override
  Expr.Function function(boolean isMethod, int line) {
    Scope outer = scope;
    var inner = new Scope(outer, lexer, line);
    scope = inner;
    List<Variable> parameters = new ArrayList<>();
    if (isMethod) {
      parameters.add(new Variable(LuaString.of("self")));
    }
    lexer.expect(Token.OPEN_PAREN);
    if (lexer.token != Token.CLOSE_PAREN) {
      do {
        if (lexer.token == Token.NAME) {
          parameters.add(variable());
        } else if (lexer.accept(Token.DOTS)) {
          inner.hasVarargs = true;
        } else {
          throw lexer.error("<name> or '...' expected");
        }
      } while (!inner.hasVarargs && lexer.accept(Token.COMMA));
    }
    inner.declare(parameters);
    var arg = new Variable(LuaString.of("arg"));
    inner.declare(inner.hasVarargs ? List.of(arg) : List.of());
    lexer.expect(Token.CLOSE_PAREN);
    List<Statement> body = statements();
    lexer.expectClosing(Token.END, Token.FUNCTION, line);
    scope = outer;
    return new Expr.Function(
        parameters,
        inner.hasVarargs,
        arg.used ? arg : null,
        inner.usesVarargs,
        inner.captures,
        body);
  }

  private List<Statement> block(List<Variable> variables) {
    int mark = scope.mark();
    scope.declare(variables);
    List<Statement> body = statements();
    scope.forgetSince(mark);
    return body;
  }

  private List<Statement> statements() {
    descend();
    List<Statement> list = new ArrayList<>();
    boolean last = false;
    while (!last && !isAtBlockEnd()) {
      last = lexer.token == Token.RETURN || lexer.token == Token.BREAK;
      list.add(statement());
      lexer.accept(Token.SEMICOLON);
    }
    ascend();
    return list;
  }

  private boolean isAtBlockEnd() {
    return switch (lexer.token) {
      case ELSE, ELSEIF, END, UNTIL, EOF -> true;
      default -> false;
    };
  }

  private Statement statement() {
    int line = lexer.line;
    if (lexer.accept(Token.LOCAL)) {
      return lexer.accept(Token.FUNCTION) ? localFunction() : declaration();
    } else if (lexer.accept(Token.IF)) {
      return conditional(line);
    } else if (lexer.accept(Token.RETURN)) {
      boolean bare = isAtBlockEnd() || lexer.token == Token.SEMICOLON;
      return new Statement.Return(bare ? List.of() : expressions());
    } else if (lexer.accept(Token.FOR)) {
      return forLoop(line);
    } else if (lexer.accept(Token.WHILE)) {
      Expr condition = expression();
      lexer.expect(Token.DO);
      return new Statement.While(condition, loopBody(List.of(), Token.WHILE, line));
    } else if (lexer.accept(Token.REPEAT)) {
      return repeat(line);
    } else if (lexer.accept(Token.FUNCTION)) {
      return namedFunction(line);
    } else if (lexer.accept(Token.DO)) {
      List<Statement> body = block(List.of());
      lexer.expectClosing(Token.END, Token.DO, line);
      return new Statement.Do(body);
    } else if (lexer.accept(Token.BREAK)) {
      if (scope.openLoops == 0) {
        throw lexer.error("no loop to break");
      }
      return new Statement.Break();
    }
    Expr first = suffixed();
    return first instanceof Expr.Call call ? new Statement.Invoke(call) : assignment(first);
  }

  private Statement assignment(Expr first) {
    List<Expr> targets = new ArrayList<>();
    targets.add(assignable(first));
    while (lexer.accept(Token.COMMA)) {
      targets.add(assignable(suffixed()));
    }
    lexer.expect(Token.ASSIGN);
    return new Statement.Assign(targets, expressions(), lexer.previousLine);
  }

  private Expr assignable(Expr target) {
    if (target instanceof Expr.Call || target instanceof Expr.Group) {
      throw lexer.error("syntax error");
    }
    return target;
  }

  private Statement declaration() {
    List<Variable> variables = variablesFrom(variable());
    List<Expr> values = lexer.accept(Token.ASSIGN) ? expressions() : List.of();
    scope.declare(variables);
    return new Statement.Declare(variables, values);
  }

  private Statement localFunction() {
    Variable variable = variable();
    scope.declare(List.of(variable));
    return new Statement.DeclareFunction(variable, function(false, lexer.line));
  }

  private Statement namedFunction(int line) {
    Expr target = scope.resolve(lexer.expectName());
    while (lexer.token == Token.DOT) {
      target = field(target);
    }
    boolean isMethod = lexer.token == Token.COLON;
    target = isMethod ? field(target) : target;
    return new Statement.Assign(List.of(target), List.of(function(isMethod, line)), line);
  }

  private Statement conditional(int line) {
    List<Statement.Branch> branches = new ArrayList<>();
    do {
      Expr condition = expression();
      lexer.expect(Token.THEN);
      branches.add(new Statement.Branch(condition, block(List.of())));
    } while (lexer.accept(Token.ELSEIF));
    List<Statement> otherwise = lexer.accept(Token.ELSE) ? block(List.of()) : List.of();
    lexer.expectClosing(Token.END, Token.IF, line);
    return new Statement.If(branches, otherwise);
  }

  private Statement repeat(int line) {
    int mark = scope.mark();
    scope.openLoops++;
    List<Statement> body = statements();
    scope.openLoops--;
    lexer.expectClosing(Token.UNTIL, Token.REPEAT, line);
    Expr condition = expression();
    scope.forgetSince(mark);
    return new Statement.Repeat(body, condition);
  }

  private Statement forLoop(int line) {
    Variable first = variable();
    if (lexer.accept(Token.ASSIGN)) {
      Expr start = expression();
      lexer.expect(Token.COMMA);
      Expr limit = expression();
      Expr step = lexer.accept(Token.COMMA) ? expression() : new Expr.Constant(1.0);
      lexer.expect(Token.DO);
      int headerLine = lexer.previousLine;
      List<Statement> body = loopBody(List.of(first), Token.FOR, line);
      return new Statement.Count(first, List.of(start, limit, step), body, headerLine);
    }
    if (lexer.token != Token.COMMA && lexer.token != Token.IN) {
      throw lexer.error("'=' or 'in' expected");
    }
    List<Variable> variables = variablesFrom(first);
    lexer.expect(Token.IN);
    int valuesLine = lexer.line;
    List<Expr> values = expressions();
    lexer.expect(Token.DO);
    return new Statement.Iterate(
        variables, values, loopBody(variables, Token.FOR, line), valuesLine);
  }

  private List<Statement> loopBody(List<Variable> variables, Token opener, int line) {
    scope.openLoops++;
    List<Statement> body = block(variables);
    scope.openLoops--;
    lexer.expectClosing(Token.END, opener, line);
    return body;
  }

  private List<Variable> variablesFrom(Variable first) {
    List<Variable> variables = new ArrayList<>(List.of(first));
    while (lexer.accept(Token.COMMA)) {
      variables.add(variable());
    }
    return variables;
  }

  private Variable variable() {
    return new Variable(lexer.expectName());
  }
}
