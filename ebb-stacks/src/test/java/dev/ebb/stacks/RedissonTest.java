package dev.ebb.stacks;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.redisson.Redisson;
import org.redisson.api.RFuture;
import org.redisson.api.RLock;
import org.redisson.api.RMapCache;
import org.redisson.api.RMapCacheNative;
import org.redisson.api.RRateLimiter;
import org.redisson.api.RateType;
import org.redisson.api.RedissonClient;
import org.redisson.api.map.event.EntryExpiredListener;
import org.redisson.config.Config;
import org.redisson.config.Protocol;

@ParameterizedClass
@EnumSource(Protocol.class)
class RedissonTest {
  private static final Duration WATCHDOG_LEASE = Duration.ofMillis(600);
  private static final Duration MINUTE = Duration.ofMinutes(1);

  @RegisterExtension private final StackServer server = new StackServer();
  @Parameter private Protocol protocol;
  private RedissonClient redisson;
  private RedissonClient rival;

  @BeforeEach
  void connect() {
    var config =
        new Config()
            .setProtocol(protocol)
            .setLockWatchdogTimeout(WATCHDOG_LEASE.toMillis())
            .setMinCleanUpDelay(1)
            .setMaxCleanUpDelay(1);
    config.useSingleServer().setAddress("redis://" + StackServer.HOST + ":" + server.port());
    redisson = Redisson.create(config);
    rival = Redisson.create(config);
  }

  @AfterEach
  void disconnect() {
    redisson.shutdown();
    rival.shutdown();
  }

  @Test
  void aLockIsLostWhenItsLeaseEnds() {
    RLock lock = redisson.getLock("lock");
    lock.lock(1, MINUTES);

    server.advance(MINUTE);
    assertThat(rival.getLock("lock").tryLock()).isFalse();

    server.advance(Duration.ofMillis(1));
    assertThat(rival.getLock("lock").tryLock()).isTrue();
    assertThatThrownBy(lock::unlock).isInstanceOf(IllegalMonitorStateException.class);
  }

  @Test
  @SuppressWarnings("LockNotBeforeTry") // The unlocking is what is tested.
  void theLastUnlockWakesAWaiter() {
    RLock lock = redisson.getLock("lock");
    lock.lock(10, MINUTES);
    lock.lock(10, MINUTES);
    RFuture<Void> waiter = rival.getLock("lock").lockAsync(10, MINUTES);
    await().until(() -> !server.commands().pubsubChannels().isEmpty());

    lock.unlock();
    assertThat(lock.getHoldCount()).isOne();
    lock.unlock();

    assertThat(waiter.toCompletableFuture()).succeedsWithin(MINUTE);
    assertThat(rival.getLock("lock").isHeldByCurrentThread()).isTrue();
  }

  @Test
  void theWatchdogRenewsALockWhileItsOwnerLives() {
    RLock lock = redisson.getLock("lock");
    lock.lock();
    for (int round = 0; round < 2; round++) {
      server.advance(WATCHDOG_LEASE.minusMillis(1));
      await().until(() -> lock.remainTimeToLive() == WATCHDOG_LEASE.toMillis());
    }
    assertThat(rival.getLock("lock").tryLock()).isFalse();

    redisson.shutdown();
    server.outlast(WATCHDOG_LEASE);

    assertThat(rival.getLock("lock").tryLock()).isTrue();
  }

  @Test
  void clientsShareARateLimitWhoseKeysExpireWhenItIsNotUsed() {
    Duration hour = Duration.ofHours(1);
    RRateLimiter limiter = redisson.getRateLimiter("limit");
    assertThat(limiter.trySetRate(RateType.OVERALL, 3, hour, hour)).isTrue();

    assertThat(limiter.tryAcquire(2)).isTrue();
    assertThat(rival.getRateLimiter("limit").tryAcquire(2)).isFalse();
    assertThat(rival.getRateLimiter("limit").tryAcquire(1)).isTrue();
    assertThat(limiter.availablePermits()).isZero();

    server.outlast(hour);
    assertThat(server.commands().keys("*")).isEmpty();
  }

  @Test
  void permitsComeBackAfterTheInterval() {
    RRateLimiter limiter = redisson.getRateLimiter("limit");
    limiter.trySetRate(RateType.OVERALL, 2, Duration.ofMillis(100));

    assertThat(limiter.tryAcquire(2)).isTrue();
    assertThat(limiter.tryAcquire(2, MINUTE)).isTrue();
  }

  @Test
  void anEntryOfAMapCacheExpiresWithAnEvent() {
    RMapCache<String, String> cache = redisson.getMapCache("cache");
    var expired = new CompletableFuture<Map.Entry<String, String>>();
    EntryExpiredListener<String, String> listener =
        event -> expired.complete(Map.entry(event.getKey(), event.getValue()));
    cache.addListener(listener);

    cache.put("lasting", "rice", 10, MINUTES, 10, MINUTES);
    cache.put("brief", "tea", 50, MILLISECONDS);

    assertThat(expired).succeedsWithin(MINUTE).isEqualTo(Map.entry("brief", "tea"));
    assertThat(cache.get("brief")).isNull();
    assertThat(cache.readAllMap()).isEqualTo(Map.of("lasting", "rice"));
    assertThat(cache.size()).isOne();
  }

  @Test
  void anEntryOfANativeMapCacheExpiresInTheServer() {
    RMapCacheNative<String, String> cache = redisson.getMapCacheNative("cache");
    cache.put("lasting", "rice");
    cache.put("brief", "tea", MINUTE);
    assertThat(cache.remainTimeToLive("brief")).isEqualTo(MINUTE.toMillis());

    server.outlast(MINUTE);

    assertThat(cache.readAllMap()).isEqualTo(Map.of("lasting", "rice"));
  }
}
