package dev.ebb.config;

/** The values of {@code appendfsync}. */
public enum FsyncPolicy {
  EVERYSEC,
  ALWAYS,
  NO
}
