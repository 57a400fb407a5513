package dev.ebb.store.memory;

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
}
