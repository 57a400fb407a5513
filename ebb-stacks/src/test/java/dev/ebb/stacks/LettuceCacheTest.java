package dev.ebb.stacks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lettuce.core.SetArgs;
import io.lettuce.core.TrackingArgs;
import io.lettuce.core.support.caching.CacheAccessor;
import io.lettuce.core.support.caching.CacheFrontend;
import io.lettuce.core.support.caching.ClientSideCaching;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@SuppressWarnings("deprecation") // Applications still use these classes.
class LettuceCacheTest {
  private static final Duration TTL = Duration.ofMinutes(1);

  @RegisterExtension private final StackServer server = new StackServer();
  private final Map<String, String> local = new ConcurrentHashMap<>();
  private CacheFrontend<String, String> cache;

  @BeforeEach
  void cacheAKey() {
    server.commands().set("price", "3", SetArgs.Builder.px(TTL));
    cache =
        ClientSideCaching.enable(
            CacheAccessor.forMap(local),
            server.lettuce().connect(),
            TrackingArgs.Builder.enabled());
    assertThat(cache.get("price")).isEqualTo("3");
    assertThat(local).containsOnlyKeys("price");
  }

  @Test
  void aWriteByAnotherClientDropsTheLocalCopy() {
    server.commands().set("price", "4");

    await().until(local::isEmpty);
    assertThat(cache.get("price")).isEqualTo("4");
  }

  @Test
  void expiryDropsTheLocalCopyThoughNobodyReadsTheKey() {
    server.outlast(TTL);

    await().until(local::isEmpty);
    assertThat(cache.get("price")).isNull();
  }
}
