package dev.ebb.spring;

import dev.ebb.lifecycle.Server;
import java.util.function.Supplier;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/**
 * The bean that tells Spring Boot where Redis is, in place of {@code spring.data.redis.*}. Its
 * interface has another name in each line of Spring Boot.
 */
public final class ConnectionDetailsBean {
  public static final String BOOT_3 =
      "org.springframework.boot.autoconfigure.data.redis.RedisConnectionDetails";
  public static final String BOOT_4 =
      "org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails";

  private ConnectionDetailsBean() {}

  /**
   * Does nothing without Spring Boot's support for Redis.
   *
   * @param serverBean the bean that runs the server, which then ends after all that connects to it
   */
  public static void register(
      BeanDefinitionRegistry beans,
      Environment environment,
      String serverBean,
      Supplier<Server> server) {
    Supplier<Destination> destination = () -> Destination.of(server.get(), environment);
    RootBeanDefinition details;
    if (isPresent(BOOT_4)) {
      details =
          new RootBeanDefinition(Boot4Details.class, () -> new Boot4Details(destination.get()));
    } else if (isPresent(BOOT_3)) {
      details =
          new RootBeanDefinition(Boot3Details.class, () -> new Boot3Details(destination.get()));
    } else {
      return;
    }
    details.setPrimary(true);
    details.setDependsOn(serverBean);
    beans.registerBeanDefinition(serverBean + "ConnectionDetails", details);
  }

  private static boolean isPresent(String className) {
    return ClassUtils.isPresent(className, ConnectionDetailsBean.class.getClassLoader());
  }
}
