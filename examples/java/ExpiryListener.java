import java.net.URI;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisPubSub;
import redis.clients.jedis.params.SetParams;

/** Hears of keys as they expire. Argument: the server's URL. */
public class ExpiryListener extends JedisPubSub {
  private final Jedis client;
  private int leases;

  private ExpiryListener(Jedis client) {
    this.client = client;
  }

  public static void main(String[] arguments) {
    URI server = URI.create(arguments[0]);
    try (Jedis client = new Jedis(server);
        Jedis subscriber = new Jedis(server)) {
      client.configSet("notify-keyspace-events", "Ex");
      subscriber.subscribe(new ExpiryListener(client), "__keyevent@0__:expired");
    }
  }

  /** Events are not stored, so nothing may expire before this confirmation. */
  @Override
  public void onSubscribe(String channel, int subscriptions) {
    client.set("lease:printer", "alice", SetParams.setParams().ex(2));
    client.set("lease:scanner", "bob", SetParams.setParams().ex(1));
    leases = 2;
    System.out.println("Waiting 2 s for both leases to expire");
  }

  @Override
  public void onMessage(String channel, String key) {
    System.out.println("Expired: " + key);
    if (--leases == 0) {
      unsubscribe();
    }
  }
}
