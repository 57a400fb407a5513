package dev.ebb.client;

/** A key that clients watch or wait for. Its name has one char for each byte. */
public record KeyName(int database, String name) implements Comparable<KeyName> {
  /** Keeps a hash map quick when names are chosen to collide. */
  @Override
  public int compareTo(KeyName other) {
    return database == other.database
        ? name.compareTo(other.name)
        : Integer.compare(database, other.database);
  }
}
