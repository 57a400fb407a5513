package dev.ebb.lua.vm;

/** Thrown by the host's hook to end a script. Nothing in the script can catch it. */
public final class Halt extends RuntimeException {
  public Halt(String reason) {
    super(reason, null, false, false);
  }
}
