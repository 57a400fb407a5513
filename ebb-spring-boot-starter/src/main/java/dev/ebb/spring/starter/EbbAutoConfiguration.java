package dev.ebb.spring.starter;

import dev.ebb.config.EmbeddedConfig;
import dev.ebb.lifecycle.Server;
import dev.ebb.spring.ConnectionDetailsBean;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;

/** Runs an embedded server for an application that names no Redis, while it is being developed. */
@AutoConfiguration(
    beforeName = {
      "org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration",
      "org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration"
    })
@ConditionalOnMissingBean(
    type = {
      ConnectionDetailsBean.BOOT_3,
      ConnectionDetailsBean.BOOT_4,
      "org.springframework.data.redis.connection.RedisConfiguration",
      "org.springframework.data.redis.connection.RedisConnectionFactory"
    })
@Import(EbbAutoConfiguration.Registrar.class)
public class EbbAutoConfiguration {
  private static final Logger LOG = LoggerFactory.getLogger(EbbAutoConfiguration.class);
  private static final String SERVER_BEAN = "ebbEmbeddedServer";
  private static final String ENABLED = "ebb.embedded.enabled";
  private static final String DIRECTIVES = "ebb.embedded.directives";
  private static final List<String> ADDRESSES =
      List.of("url", "host", "port", "sentinel.master", "cluster.nodes", "masterreplica.nodes");

  static final class Registrar implements ImportBeanDefinitionRegistrar {
    private final Environment environment;
    private final ListableBeanFactory factory;

    Registrar(Environment environment, BeanFactory factory) {
      this.environment = environment;
      this.factory = (ListableBeanFactory) factory;
    }

    @Override
    public void registerBeanDefinitions(AnnotationMetadata importer, BeanDefinitionRegistry beans) {
      Boolean isEnabled = environment.getProperty(ENABLED, Boolean.class);
      // Ahead-of-time processing runs in the project, and its result in production.
      if (Boolean.FALSE.equals(isEnabled)
          || namesRedis()
          || Boolean.getBoolean("spring.aot.processing")) {
        return;
      }
      boolean isPackaged = !Development.isUnderWay(factory);
      if (isPackaged && isEnabled == null) {
        LOG.info(
            "No embedded Ebb runs, since the application is packaged. {}=true would start one",
            ENABLED);
        return;
      }
      var server = new RootBeanDefinition(Server.class, () -> start(isPackaged));
      server.setDestroyMethodName("close");
      beans.registerBeanDefinition(SERVER_BEAN, server);
      ConnectionDetailsBean.register(
          beans, environment, SERVER_BEAN, () -> factory.getBean(SERVER_BEAN, Server.class));
    }

    private boolean namesRedis() {
      Binder binder = Binder.get(environment);
      // As a list, a property is found both with and without indexes.
      return ADDRESSES.stream()
          .anyMatch(
              name ->
                  binder
                      .bind("spring.data.redis." + name, Bindable.listOf(String.class))
                      .isBound());
    }

    /** YAML turns yes and no into true and false. */
    private static String asInRedisConf(String value) {
      return Map.of("true", "yes", "false", "no").getOrDefault(value, value);
    }

    private Server start(boolean isPackaged) {
      // A DynamicPropertyRegistrar runs only after the beans have been chosen.
      if (namesRedis()) {
        throw new IllegalStateException(
            "spring.data.redis got an address after an embedded Ebb had taken its place. Set "
                + ENABLED
                + "=false");
      }
      var config = new EmbeddedConfig();
      // An application without a web server must still exit when its main method returns.
      config.useDaemonThreads();
      Binder.get(environment)
          .bind(DIRECTIVES, Bindable.mapOf(String.class, String.class))
          .ifBound(
              directives ->
                  directives.forEach(
                      (name, value) ->
                          config.set(DIRECTIVES + "." + name, name, asInRedisConf(value))));
      Server server = Server.startEmbedded(config, InstantSource.system(), System::nanoTime);
      if (isPackaged) {
        LOG.warn(
            "This packaged application keeps its Redis data in an embedded Ebb at {}, as {} asks. No other instance shares it",
            server.uri(),
            ENABLED);
      } else {
        LOG.info("No Redis is configured, so an embedded Ebb runs at {}", server.uri());
      }
      return server;
    }
  }
}
