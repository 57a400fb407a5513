package dev.ebb.stacks;

import static io.github.bucket4j.distributed.ExpirationAfterWriteStrategy.basedOnTimeForRefillingBucketUpToMax;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.bucket4j.Bucket;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.TimeMeter;
import io.github.bucket4j.redis.lettuce.Bucket4jLettuce;
import java.time.Duration;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class Bucket4jTest {
  private static final int CAPACITY = 60;
  private static final Duration REFILL = Duration.ofMinutes(1);
  private static final Duration GRACE = Duration.ofSeconds(10);

  @RegisterExtension private final StackServer server = new StackServer();

  @Test
  void aBucketRefillsAndItsKeyExpiresOnceItIsFull() {
    Bucket bucket = connectBucket();
    assertThat(bucket.tryConsume(CAPACITY)).isTrue();
    assertThat(bucket.tryConsume(1)).isFalse();

    server.advance(REFILL.dividedBy(2));
    assertThat(bucket.tryConsumeAsMuchAsPossible()).isEqualTo(CAPACITY / 2);
    assertThat(server.commands().pttl("bucket")).isEqualTo(REFILL.plus(GRACE).toMillis());

    server.outlast(REFILL.plus(GRACE));
    assertThat(server.commands().exists("bucket")).isZero();
    assertThat(bucket.getAvailableTokens()).isEqualTo(CAPACITY);
  }

  @Test
  void racingClientsGetEachTokenOnce() {
    var buckets = Stream.generate(this::connectBucket).limit(4).toList();

    long granted =
        IntStream.range(0, 2 * CAPACITY)
            .parallel()
            .filter(request -> buckets.get(request % buckets.size()).tryConsume(1))
            .count();

    assertThat(granted).isEqualTo(CAPACITY);
  }

  private Bucket connectBucket() {
    var limits =
        BucketConfiguration.builder()
            .addLimit(limit -> limit.capacity(CAPACITY).refillGreedy(CAPACITY, REFILL))
            .build();
    return Bucket4jLettuce.casBasedBuilder(server.lettuce())
        .clientClock(new ServerClock())
        .expirationAfterWrite(basedOnTimeForRefillingBucketUpToMax(GRACE))
        .build()
        .getProxy("bucket".getBytes(UTF_8), () -> limits);
  }

  private final class ServerClock implements TimeMeter {
    @Override
    public long currentTimeNanos() {
      return MILLISECONDS.toNanos(server.now().toEpochMilli());
    }

    @Override
    public boolean isWallClockBased() {
      return true;
    }
  }
}
