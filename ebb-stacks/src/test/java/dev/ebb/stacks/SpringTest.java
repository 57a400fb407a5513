package dev.ebb.stacks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.springframework.session.FindByIndexNameSessionRepository.PRINCIPAL_NAME_INDEX_NAME;

import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.event.EventListener;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.session.data.redis.RedisIndexedSessionRepository;
import org.springframework.session.data.redis.config.annotation.web.http.EnableRedisIndexedHttpSession;
import org.springframework.session.events.AbstractSessionEvent;
import org.springframework.session.events.SessionCreatedEvent;
import org.springframework.session.events.SessionDeletedEvent;
import org.springframework.session.events.SessionExpiredEvent;

class SpringTest {
  private static final Duration TTL = Duration.ofMinutes(30);

  @RegisterExtension private final StackServer server = new StackServer();

  @Test
  void aCachedResultIsServedForItsTtlAndThenComputedAgain() {
    try (var application = start(Caching.class)) {
      Quotes quotes = application.getBean(Quotes.class);
      assertThat(quotes.fixed("tea")).isEqualTo("tea #1");

      server.advance(TTL);
      assertThat(quotes.fixed("tea")).isEqualTo("tea #1");

      server.advance(Duration.ofMillis(1));
      assertThat(quotes.fixed("tea")).isEqualTo("tea #2");
    }
  }

  @Test
  void withTimeToIdleEachReadRenewsTheTtl() {
    try (var application = start(Caching.class)) {
      Quotes quotes = application.getBean(Quotes.class);
      for (int read = 0; read < 3; read++) {
        server.advance(TTL);
        assertThat(quotes.sliding("tea")).isEqualTo("tea #1");
      }

      server.outlast(TTL);
      assertThat(quotes.sliding("tea")).isEqualTo("tea #2");
    }
  }

  @Test
  void clearingACacheLeavesTheOthers() {
    try (var application = start(Caching.class)) {
      Quotes quotes = application.getBean(Quotes.class);
      quotes.fixed("tea");
      quotes.sliding("rice");

      application.getBean(CacheManager.class).getCache("fixed").clear();

      assertThat(server.commands().keys("*")).containsExactly("sliding::rice");
    }
  }

  @Test
  void anIdleSessionExpiresWithAnEventAndLeavesTheIndex() throws InterruptedException {
    try (var application = start(Sessions.class)) {
      var sessions = application.getBean(RedisIndexedSessionRepository.class);
      var events = application.getBean(Sessions.class).events;
      String id = logIn(sessions, "alice");
      assertThat(events.take()).isInstanceOf(SessionCreatedEvent.class);
      assertThat(sessions.findByPrincipalName("alice")).containsOnlyKeys(id);

      server.outlast(TTL);

      AbstractSessionEvent event = events.take();
      assertThat(event).isInstanceOf(SessionExpiredEvent.class);
      assertThat(event.getSessionId()).isEqualTo(id);
      assertThat(event.getSession().<String>getAttribute("cart")).isEqualTo("tea");
      assertThat(sessions.findByPrincipalName("alice")).isEmpty();

      // Spring keeps the attributes for five more minutes, for the event's sake.
      server.advance(Duration.ofMinutes(5));
      assertThat(sessions.findById(id)).isNull();
    }
  }

  @Test
  void aRenamedSessionIsFoundUnderItsNewIdUntilItIsDeleted() {
    try (var application = start(Sessions.class)) {
      var sessions = application.getBean(RedisIndexedSessionRepository.class);
      var events = application.getBean(Sessions.class).events;
      String oldId = logIn(sessions, "alice");

      var session = sessions.findById(oldId);
      String id = session.changeSessionId();
      sessions.save(session);
      assertThat(sessions.findById(oldId)).isNull();
      assertThat(sessions.findByPrincipalName("alice")).containsOnlyKeys(id);

      sessions.deleteById(id);
      await().until(() -> events.stream().anyMatch(SessionDeletedEvent.class::isInstance));
      assertThat(sessions.findByPrincipalName("alice")).isEmpty();
    }
  }

  private static String logIn(RedisIndexedSessionRepository sessions, String user) {
    var session = sessions.createSession();
    session.setMaxInactiveInterval(TTL);
    session.setAttribute(PRINCIPAL_NAME_INDEX_NAME, user);
    session.setAttribute("cart", "tea");
    sessions.save(session);
    return session.getId();
  }

  private AnnotationConfigApplicationContext start(Class<?> configuration) {
    var application = new AnnotationConfigApplicationContext();
    application.registerBean(
        LettuceConnectionFactory.class,
        () -> new LettuceConnectionFactory(StackServer.HOST, server.port()));
    application.register(configuration);
    application.refresh();
    return application;
  }

  /** Numbers its results, which shows whether one came from a cache. */
  static class Quotes {
    private final AtomicInteger computed = new AtomicInteger();

    @Cacheable("fixed")
    public String fixed(String item) {
      return item + " #" + computed.incrementAndGet();
    }

    @Cacheable("sliding")
    public String sliding(String item) {
      return fixed(item);
    }
  }

  @Configuration
  @EnableCaching
  static class Caching {
    @Bean
    CacheManager cacheManager(RedisConnectionFactory connections) {
      var withTtl = RedisCacheConfiguration.defaultCacheConfig().entryTtl(TTL);
      // Left to the background, a write could reach the server after the clock has moved.
      var writer = RedisCacheWriter.create(connections, options -> options.immediateWrites());
      return RedisCacheManager.builder(writer)
          .withCacheConfiguration("fixed", withTtl)
          .withCacheConfiguration("sliding", withTtl.enableTimeToIdle())
          .build();
    }

    @Bean
    Quotes quotes() {
      return new Quotes();
    }
  }

  @Configuration
  @EnableRedisIndexedHttpSession
  static class Sessions {
    final BlockingQueue<AbstractSessionEvent> events = new LinkedBlockingQueue<>();

    @EventListener
    void onEvent(AbstractSessionEvent event) {
      events.add(event);
    }
  }
}
