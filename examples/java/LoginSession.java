import java.net.URI;
import java.util.Objects;
import java.util.UUID;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Response;
import redis.clients.jedis.Transaction;
import redis.clients.jedis.params.HSetExParams;

/** A login session in a hash, which every visit keeps alive. Argument: the server's URL. */
public class LoginSession {
  private static final int IDLE_SECONDS = 5; // A real site would allow half an hour.

  public static void main(String[] arguments) throws InterruptedException {
    try (Jedis client = new Jedis(URI.create(arguments[0]))) {
      String session = logIn(client, "alice");
      // A field can have a shorter life than its key.
      client.hsetex(session, HSetExParams.hSetExParams().ex(2), "code", "493817");
      System.out.println("Logged in, with the one-time code " + client.hget(session, "code"));

      System.out.println("Waiting 2 s for the code to expire");
      while (client.hexists(session, "code")) {
        Thread.sleep(50);
      }
      System.out.println("Seconds left: " + client.ttl(session));
      System.out.println("A visit by " + visit(client, session));
      System.out.println("Seconds left: " + client.ttl(session));

      System.out.println("Waiting 5 s for the session to expire");
      while (client.exists(session)) {
        Thread.sleep(50);
      }
      System.out.println("A visit by " + visit(client, session));
    }
  }

  private static String logIn(Jedis client, String user) {
    String session = "session:" + UUID.randomUUID();
    // One transaction, so that no session is ever left without a TTL.
    Transaction transaction = client.multi();
    transaction.hset(session, "user", user);
    transaction.expire(session, IDLE_SECONDS);
    transaction.exec();
    return session;
  }

  private static String visit(Jedis client, String session) {
    Transaction transaction = client.multi();
    Response<String> user = transaction.hget(session, "user");
    transaction.expire(session, IDLE_SECONDS);
    transaction.exec();
    return Objects.requireNonNullElse(user.get(), "nobody");
  }
}
