package dev.ebb.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.ResourceLock;

/**
 * Gives a test class a running server, as any parameter or non-final field of the type {@link Ebb}.
 *
 * <pre>
 * &#64;EbbTest
 * class SessionTest {
 *   &#64;Test
 *   void aSessionEnds(Ebb ebb) {
 *     try (Jedis jedis = new Jedis(ebb.uri())) {
 *       jedis.setex("session", 3600, "ada");
 *       ebb.advance(Duration.ofHours(1));
 *       assertNull(jedis.get("session"));
 *     }
 *   }
 * }
 * </pre>
 *
 * <p>Before each test all keys are removed, and the clock is set to the real time. Connections,
 * scripts, functions and the effects of CONFIG SET stay.
 *
 * <p>The server stops after the class. Nested classes share it, and classes that inherit the
 * annotation share one for the whole run. In a Spring test it lives as long as the application
 * context, and gives Spring Boot its connection details. Tests with this annotation do not run in
 * parallel with each other.
 */
@Documented
@Inherited
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(EbbExtension.class)
@ResourceLock("dev.ebb.junit.EbbTest")
public @interface EbbTest {
  /**
   * Configures the server.
   *
   * @return lines of {@code redis.conf}, such as {@code "notify-keyspace-events Ex"}
   */
  String[] value() default {};

  /**
   * Makes the server a Redis Cluster, with one clock for all its nodes.
   *
   * @return the number of primaries, or 0 for a server that is no cluster
   */
  int shards() default 0;

  /**
   * Leaves the keys alone before each test, for data from {@code @BeforeAll} or from an
   * application's start.
   *
   * @return whether the keys stay
   */
  boolean keepKeys() default false;

  /**
   * Lets the clock run in real time, for tests that sleep. {@link Ebb#advance} still moves it on.
   *
   * @return whether the clock runs
   */
  boolean runningClock() default false;
}
