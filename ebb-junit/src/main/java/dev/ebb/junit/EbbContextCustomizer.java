package dev.ebb.junit;

import dev.ebb.lifecycle.SteeredServer;
import dev.ebb.spring.ConnectionDetailsBean;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;
import org.springframework.test.context.TestContextAnnotationUtils;
import org.springframework.test.context.junit.jupiter.SpringExtension;
import org.springframework.util.function.SingletonSupplier;

/**
 * Makes the server a bean of a test's application context, so that it ends with it. Spring shares a
 * context only between classes whose annotations are equal.
 */
record EbbContextCustomizer(EbbTest annotation) implements ContextCustomizer {
  private static final String SERVER_BEAN = "ebbTestServer";

  /** {@code spring.factories} names it. It comes before any {@code @DynamicPropertySource} runs. */
  @Order(Ordered.HIGHEST_PRECEDENCE)
  static final class Factory implements ContextCustomizerFactory {
    @Override
    public @Nullable ContextCustomizer createContextCustomizer(
        Class<?> testClass, List<ContextConfigurationAttributes> attributes) {
      EbbTest annotation =
          TestContextAnnotationUtils.findMergedAnnotation(testClass, EbbTest.class);
      return annotation == null ? null : new EbbContextCustomizer(annotation);
    }
  }

  /** Loads the test's application context, if that has not been done. */
  static SteeredServer serverOf(ExtensionContext test) {
    return serverIn(SpringExtension.getApplicationContext(test));
  }

  private static SteeredServer serverIn(ApplicationContext context) {
    return context.getBean(SERVER_BEAN, SteeredServer.class);
  }

  @Override
  public void customizeContext(
      ConfigurableApplicationContext context, MergedContextConfiguration configuration) {
    Class<?> testClass = configuration.getTestClass();
    var beans = (BeanDefinitionRegistry) context.getBeanFactory();
    // In a hierarchy of contexts, the parent has the server.
    ApplicationContext parent = context.getParent();
    boolean isInherited = parent != null && parent.containsBean(SERVER_BEAN);
    Supplier<SteeredServer> server =
        SingletonSupplier.of(
                () ->
                    parent != null && isInherited
                        ? serverIn(parent)
                        : EbbExtension.start(testClass, annotation))
            ::obtain;
    var ebb = new Ebb(server);
    if (!isInherited) {
      var definition = new RootBeanDefinition(SteeredServer.class, server);
      definition.setDestroyMethodName("close");
      beans.registerBeanDefinition(SERVER_BEAN, definition);
      beans.registerBeanDefinition("ebbTest", new RootBeanDefinition(Ebb.class, () -> ebb));
    }
    // Only the test knows which certificates its client is to trust.
    if (Stream.of(annotation.value()).noneMatch(line -> line.contains("tls-port"))) {
      ConnectionDetailsBean.register(
          beans, context.getEnvironment(), SERVER_BEAN, () -> server.get().server());
    }
    // What reads such a field while the context loads must not ask Spring for the context.
    EbbExtension.fillFields(testClass, null, ebb);
  }
}
