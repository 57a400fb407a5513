package dev.ebb.spring.starter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.config.Directives;
import dev.ebb.lifecycle.Server;
import dev.ebb.store.eviction.EvictionPolicy;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration;
import org.springframework.boot.autoconfigure.data.redis.RedisConnectionDetails;
import org.springframework.boot.test.context.assertj.AssertableApplicationContext;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;

@ExtendWith(OutputCaptureExtension.class)
final class EbbAutoConfigurationTest {
  @SpringBootConfiguration
  static class Application {}

  /** It has no application class in a project's folder. */
  private final ApplicationContextRunner packaged =
      new ApplicationContextRunner()
          .withConfiguration(
              AutoConfigurations.of(RedisAutoConfiguration.class, EbbAutoConfiguration.class));

  private final ApplicationContextRunner developed =
      packaged.withUserConfiguration(Application.class);

  private static void assertServes(AssertableApplicationContext context) {
    // Without one, the client would write to whatever is at the default port.
    assertThat(context).hasSingleBean(Server.class);
    StringRedisTemplate redis = context.getBean(StringRedisTemplate.class);
    redis.opsForValue().set("greeting", "hello");
    assertThat(redis.opsForValue().get("greeting")).isEqualTo("hello");
  }

  @Test
  void inDevelopmentAServerRunsAsLongAsTheContext(CapturedOutput log) {
    var port = new AtomicInteger();
    developed.run(
        context -> {
          assertServes(context);
          port.set(context.getBean(Server.class).port());
          assertThat(Thread.getAllStackTraces().keySet())
              .filteredOn(thread -> thread.getName().startsWith("ebb-"))
              .isNotEmpty()
              .allMatch(Thread::isDaemon);
        });

    assertThat(log.getAll())
        .contains("an embedded Ebb runs at redis://127.0.0.1:" + port)
        .doesNotContain("reconnect");
    assertThatThrownBy(() -> new Socket(InetAddress.getLoopbackAddress(), port.get()).close())
        .isInstanceOf(ConnectException.class);
  }

  @Test
  void anAddressThatComesLateIsNotPassedOver() {
    BeanFactoryPostProcessor naming =
        beans ->
            TestPropertyValues.of("spring.data.redis.port=1")
                .applyTo(beans.getBean(ConfigurableEnvironment.class));
    developed
        .withBean(BeanFactoryPostProcessor.class, () -> naming)
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .rootCause()
                    .hasMessageContaining("ebb.embedded.enabled=false"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"requirepass=sécret", "shards=2", "appendonly=false"})
  void theClientFollowsTheDirectives(String directive) {
    developed
        .withPropertyValues(
            "ebb.embedded.directives." + directive,
            "ebb.embedded.directives.maxmemory-policy=allkeys-lru")
        .run(
            context -> {
              assertServes(context);
              assertThat(context.getBean(LettuceConnectionFactory.class).isClusterAware())
                  .isEqualTo(directive.startsWith("shards"));
              assertThat(context.getBean(Server.class).setting(Directives.MAXMEMORY_POLICY))
                  .isEqualTo(EvictionPolicy.ALLKEYS_LRU);
            });
  }

  @Test
  void aWrongDirectiveStopsTheStartAndIsNamed() {
    developed
        .withPropertyValues("ebb.embedded.directives.maxmemory=plenty")
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .hasStackTraceContaining("ebb.embedded.directives.maxmemory"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ebb.embedded.enabled=false",
        "spring.data.redis.host=127.0.0.1",
        "spring.data.redis.port=1",
        "spring.data.redis.url=redis://127.0.0.1:1",
        "spring.data.redis.cluster.nodes=127.0.0.1:1,127.0.0.1:2",
        "spring.data.redis.cluster.nodes[0]=127.0.0.1:1"
      })
  void aPropertyKeepsItOff(String property) {
    developed
        .withPropertyValues(property)
        .run(context -> assertThat(context).doesNotHaveBean(Server.class));
  }

  @Test
  void soDoesAConnectionOfTheApplicationsOwn() {
    developed
        .withBean(
            LettuceConnectionFactory.class, () -> new LettuceConnectionFactory("127.0.0.1", 1))
        .run(context -> assertThat(context).doesNotHaveBean(Server.class));
    developed
        .withBean(RedisConnectionDetails.class, Elsewhere::new)
        .run(context -> assertThat(context).doesNotHaveBean(Server.class));
  }

  private static final class Elsewhere implements RedisConnectionDetails {
    @Override
    public Standalone getStandalone() {
      return Standalone.of("127.0.0.1", 1);
    }
  }

  @Test
  void aPackagedApplicationMustAskAndIsWarned(CapturedOutput log) {
    packaged.run(context -> assertThat(context).doesNotHaveBean(Server.class));
    assertThat(log.getAll()).contains("No embedded Ebb runs");

    packaged.withPropertyValues("ebb.embedded.enabled=true").run(context -> assertServes(context));
    assertThat(log.getAll()).containsPattern("WARN.*This packaged application keeps");
  }

  @Test
  void onlyAFolderOfClassesInAProjectIsDevelopment(@TempDir Path root) throws IOException {
    URL classes =
        Files.createDirectories(root.resolve("my app/build/classes/java/main")).toUri().toURL();
    URL jar = Files.createFile(root.resolve("my app/build/app.jar")).toUri().toURL();
    assertThat(Development.isInProject(classes)).isFalse();

    Files.createFile(root.resolve("my app/build.gradle.kts"));
    assertThat(Development.isInProject(classes)).isTrue();
    assertThat(Development.isInProject(jar)).isFalse();
    Path unpacked = Files.createDirectories(root.resolve("my app/build/BOOT-INF/classes"));
    assertThat(Development.isInProject(unpacked.toUri().toURL())).isFalse();
    assertThat(Development.isInProject(URI.create("jar:" + jar + "!/BOOT-INF/classes/").toURL()))
        .isFalse();
  }
}
