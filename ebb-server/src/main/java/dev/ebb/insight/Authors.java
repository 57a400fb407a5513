package dev.ebb.insight;

import dev.ebb.client.Client;
import dev.ebb.insight.Removal.Author;
import java.util.Arrays;

/** Remembers who the clients were that removed keys lately, since most have left when one asks. */
final class Authors {
  private static final int SLOTS = 4096;
  private static final int MAX_NAME_LENGTH = 128;
  private static final Author NOBODY = new Author(-1, "", "");

  private final Author[] byId = new Author[SLOTS];

  Authors() {
    Arrays.fill(byId, NOBODY);
  }

  void note(Client client) {
    String name = client.session().name.length() <= MAX_NAME_LENGTH ? client.session().name : "";
    Author known = byId[slotOf(client.id())];
    if (known.id() != client.id() || !known.name().equals(name)) {
      byId[slotOf(client.id())] =
          new Author(client.id(), client.connection().remoteAddress(), name);
    }
  }

  Author find(long id) {
    Author known = byId[slotOf(id)];
    return known.id() == id ? known : new Author(id, "", "");
  }

  private static int slotOf(long id) {
    return (int) id & (SLOTS - 1);
  }
}
