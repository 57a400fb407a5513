package dev.ebb.launch;

import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.slf4j.LoggerFactory;

/** SIGINT, which the JVM would swallow once a shutdown is under way. */
final class Interrupts {
  private Interrupts() {}

  /** {@code sun.misc.Signal} is open to all, but the compiler warns of any use of it by name. */
  static void handleWith(Runnable action) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      var run = MethodHandles.lookup().bind(action, "run", MethodType.methodType(void.class));
      Object proxy =
          MethodHandleProxies.asInterfaceInstance(
              handler, MethodHandles.dropArguments(run, 0, signal));
      signal
          .getMethod("handle", signal, handler)
          .invoke(null, signal.getConstructor(String.class).newInstance("INT"), proxy);
    } catch (ReflectiveOperationException e) {
      LoggerFactory.getLogger(Interrupts.class)
          .warn("SIGINT cannot end a shutdown: {}", e.toString());
    }
  }
}
