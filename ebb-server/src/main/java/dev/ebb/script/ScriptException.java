package dev.ebb.script;

/** The error reply of a script, or of a command about scripts. The message starts with its code. */
public final class ScriptException extends RuntimeException {
  private final String reply;
  private final boolean counted;

  public ScriptException(String reply) {
    this(reply, false);
  }

  ScriptException(String reply, boolean counted) {
    super(reply, null, false, false);
    this.reply = reply;
    this.counted = counted;
  }

  static ScriptException of(String message) {
    return new ScriptException("ERR " + message);
  }

  public String reply() {
    return reply;
  }

  /** Whether it passes on the error of a command, which the statistics already have. */
  public boolean isCounted() {
    return counted;
  }
}
