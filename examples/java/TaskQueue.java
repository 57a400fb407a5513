import java.net.URI;
import java.util.UUID;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Transaction;

/** A queue whose tasks time out unless a worker takes them. Argument: the server's URL. */
public class TaskQueue {
  private static final String QUEUE = "tasks";

  public static void main(String[] arguments) throws InterruptedException {
    try (Jedis client = new Jedis(URI.create(arguments[0]))) {
      submit(client, "resize a photo", 60);
      String urgent = submit(client, "send a login code", 1);
      submit(client, "print an invoice", 60);
      System.out.println("Tasks in the queue: " + client.llen(QUEUE));

      System.out.println("Waiting 1 s for the urgent task to time out");
      while (client.exists(urgent)) {
        Thread.sleep(50);
      }
      workOff(client);
    }
  }

  /** The task is a key with a TTL, and the queue holds only its name. */
  @SuppressWarnings("deprecation") // SET with EX does the same as SETEX.
  private static String submit(Jedis client, String work, int timeoutSeconds) {
    String task = "task:" + UUID.randomUUID();
    Transaction transaction = client.multi();
    transaction.setex(task, timeoutSeconds, work);
    transaction.lpush(QUEUE, task);
    transaction.exec();
    return task;
  }

  private static void workOff(Jedis client) {
    for (String task = client.rpop(QUEUE); task != null; task = client.rpop(QUEUE)) {
      String work = client.getDel(task);
      System.out.println(work == null ? "Skipped a task that had timed out" : "Done: " + work);
    }
  }
}
