package dev.ebb.config;

/** A configuration that was refused. The message is one line, and never holds a password. */
public final class ConfigException extends Exception {
  public ConfigException(String message) {
    super(oneLine(message));
  }

  public ConfigException(String message, Throwable cause) {
    super(oneLine(message), cause);
  }

  /** Messages quote what users wrote, and go to terminals and into replies. */
  private static String oneLine(String message) {
    return message.replaceAll("\\p{Cntrl}", " ");
  }
}
