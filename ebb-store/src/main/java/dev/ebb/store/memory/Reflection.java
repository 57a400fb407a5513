package dev.ebb.store.memory;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Calls a method by reflection, and lets its {@link OutOfMemoryError} through as it is. */
final class Reflection {
  private Reflection() {}

  static Object call(Method method, @Nullable Object target, Object... arguments) {
    return Objects.requireNonNull(run(method, target, arguments));
  }

  static @Nullable Object run(Method method, @Nullable Object target, Object... arguments) {
    try {
      return method.invoke(target, arguments);
    } catch (ReflectiveOperationException e) {
      if (e.getCause() instanceof OutOfMemoryError refused) {
        throw refused;
      }
      throw new IllegalStateException("cannot call " + method, e);
    }
  }

  /** The one {@code sun.misc.Unsafe}, whose module is open without flags. */
  static Object unsafe() {
    try {
      Field instance = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
      instance.setAccessible(true);
      return Objects.requireNonNull(instance.get(null));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("this JVM has no sun.misc.Unsafe", e);
    }
  }
}
