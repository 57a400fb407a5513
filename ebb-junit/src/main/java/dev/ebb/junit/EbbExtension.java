package dev.ebb.junit;

import static org.junit.platform.commons.support.AnnotationSupport.findAnnotation;
import static org.junit.platform.commons.support.AnnotationSupport.findRepeatableAnnotations;

import dev.ebb.config.EmbeddedConfig;
import dev.ebb.lifecycle.SteeredServer;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestInstanceFactoryContext;
import org.junit.jupiter.api.extension.TestInstancePostProcessor;
import org.junit.jupiter.api.extension.TestInstancePreConstructCallback;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/** Carries out {@link EbbTest}. */
final class EbbExtension
    implements BeforeAllCallback,
        TestInstancePreConstructCallback,
        TestInstancePostProcessor,
        BeforeEachCallback,
        AfterTestExecutionCallback,
        ParameterResolver {
  private static final Namespace SERVERS = Namespace.create(EbbExtension.class);
  private static final String SPRING_EXTENSION =
      "org.springframework.test.context.junit.jupiter.SpringExtension";

  /** JUnit closes it: through the first interface before 5.13, and since then the second. */
  @SuppressWarnings("deprecation")
  private record Running(SteeredServer steered)
      implements ExtensionContext.Store.CloseableResource, AutoCloseable {
    @Override
    public void close() {
      steered.close();
    }
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    fillFields(context.getRequiredTestClass(), null, ebbOf(context));
  }

  /** With one instance for the class, this comes before {@link #beforeAll}. */
  @Override
  public void preConstructTestInstance(
      TestInstanceFactoryContext factory, ExtensionContext context) {
    fillFields(factory.getTestClass(), null, ebbOf(context));
  }

  @Override
  public void postProcessTestInstance(Object instance, ExtensionContext context) {
    fillFields(instance.getClass(), instance, ebbOf(context));
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    serverOf(context).get().reset(!annotationOf(annotated(context)).keepKeys());
  }

  /** Whatever cleans up after a test should meet a server that works. */
  @Override
  public void afterTestExecution(ExtensionContext context) {
    serverOf(context).get().heal();
  }

  /** Spring resolves a parameter that has {@code @Autowired}, and only one may claim it. */
  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == Ebb.class
        && Stream.of(parameter.getParameter().getAnnotations())
            .noneMatch(
                annotation -> annotation.annotationType().getSimpleName().equals("Autowired"));
  }

  @Override
  public Ebb resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return ebbOf(context);
  }

  /** Sets the fields of the instance, or without one the static fields. */
  static void fillFields(Class<?> type, @Nullable Object instance, Ebb ebb) {
    for (Field field :
        ReflectionSupport.findFields(
            type, candidate -> candidate.getType() == Ebb.class, HierarchyTraversalMode.TOP_DOWN)) {
      int modifiers = field.getModifiers();
      if (Modifier.isStatic(modifiers) == (instance == null) && !Modifier.isFinal(modifiers)) {
        field.setAccessible(true);
        try {
          field.set(instance, ebb);
        } catch (IllegalAccessException e) {
          throw new IllegalStateException("cannot set " + field, e);
        }
      }
    }
  }

  private static Ebb ebbOf(ExtensionContext context) {
    return new Ebb(serverOf(context));
  }

  private static Supplier<SteeredServer> serverOf(ExtensionContext context) {
    if (usesSpring(context)) {
      return () -> EbbContextCustomizer.serverOf(context);
    }
    SteeredServer own = ownServerOf(annotated(context));
    return () -> own;
  }

  /** It goes by the name, since Spring may not be there. */
  private static boolean usesSpring(ExtensionContext context) {
    return findRepeatableAnnotations(context.getTestClass(), ExtendWith.class).stream()
            .flatMap(extensions -> Stream.of(extensions.value()))
            .anyMatch(extension -> extension.getName().equals(SPRING_EXTENSION))
        || context.getParent().filter(EbbExtension::usesSpring).isPresent();
  }

  /** The context of the innermost class that has the annotation. */
  private static ExtensionContext annotated(ExtensionContext context) {
    return context.getTestMethod().isEmpty()
            && findAnnotation(context.getTestClass(), EbbTest.class).isPresent()
        ? context
        : annotated(context.getParent().orElseThrow());
  }

  private static EbbTest annotationOf(ExtensionContext annotated) {
    return findAnnotation(annotated.getTestClass(), EbbTest.class).orElseThrow();
  }

  private static SteeredServer ownServerOf(ExtensionContext annotated) {
    Class<?> type = annotated.getRequiredTestClass();
    EbbTest annotation = annotationOf(annotated);
    Class<?> owner = type;
    while (findAnnotation(owner.getSuperclass(), EbbTest.class).equals(Optional.of(annotation))) {
      owner = owner.getSuperclass();
    }
    return (owner == type ? annotated : annotated.getRoot())
        .getStore(SERVERS)
        .getOrComputeIfAbsent(owner, key -> new Running(start(key, annotation)), Running.class)
        .steered();
  }

  static SteeredServer start(Class<?> owner, EbbTest annotation) {
    var config = new EmbeddedConfig();
    // Spring closes its cached contexts only when the JVM exits.
    config.useDaemonThreads();
    config.addLine("@EbbTest on " + owner.getSimpleName(), "shards " + annotation.shards());
    for (String line : annotation.value()) {
      config.addLine("@EbbTest on " + owner.getSimpleName(), line);
    }
    return new SteeredServer(config, annotation.runningClock());
  }
}
