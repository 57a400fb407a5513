package dev.ebb.launch;

import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.slf4j.LoggerFactory;

/** Takes signals from the JVM, which would stop at SIGHUP, and swallow SIGINT during a shutdown. */
final class Signals {
  private Signals() {}

  static void ignore(String name) {
    install(name, type -> type.getField("SIG_IGN").get(null));
  }

  /** The first call takes tens of milliseconds, to generate a class. */
  static void handle(String name, Runnable action) {
    install(
        name,
        type -> {
          var run = MethodHandles.lookup().bind(action, "run", MethodType.methodType(void.class));
          return MethodHandleProxies.asInterfaceInstance(
              type, MethodHandles.dropArguments(run, 0, Object.class));
        });
  }

  private interface HandlerMaker {
    Object make(Class<?> handlerType) throws ReflectiveOperationException;
  }

  /** {@code sun.misc.Signal} is open to all, but the compiler warns of any use of it by name. */
  private static void install(String name, HandlerMaker maker) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      signal
          .getMethod("handle", signal, handler)
          .invoke(null, signal.getConstructor(String.class).newInstance(name), maker.make(handler));
    } catch (ReflectiveOperationException e) {
      LoggerFactory.getLogger(Signals.class)
          .warn("SIG{} cannot be handled: {}", name, e.toString());
    }
  }
}
