package dev.ebb.commands.connection;

import static dev.ebb.command.Flag.PUBSUB;

import dev.ebb.client.Client;
import dev.ebb.command.Call;
import dev.ebb.command.Errors;

/** The kinds of client that CLIENT LIST and CLIENT KILL select by. */
enum ClientType {
  NORMAL,
  PUBSUB,
  MASTER,
  REPLICA;

  static ClientType of(Client client) {
    return client.session().subscriptions() > 0 ? PUBSUB : NORMAL;
  }

  static ClientType at(Call call, int index) {
    for (ClientType type : values()) {
      if (call.is(index, type.name()) || (type == REPLICA && call.is(index, "SLAVE"))) {
        return type;
      }
    }
    throw Errors.of("Unknown client type '" + Errors.excerpt(call.argument(index)) + "'");
  }
}
