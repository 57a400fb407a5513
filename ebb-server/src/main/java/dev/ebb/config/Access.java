package dev.ebb.config;

/** Which clients may do something dangerous: none, all, or those on this machine. */
public enum Access {
  NO,
  YES,
  LOCAL;

  public boolean allows(boolean localClient) {
    return this == YES || (this == LOCAL && localClient);
  }
}
