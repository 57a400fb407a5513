package dev.ebb.lifecycle;

import dev.ebb.net.Transport;
import java.time.InstantSource;
import java.util.function.LongSupplier;

/**
 * What a server is given besides its directives.
 *
 * @param embedded whether it is a guest in an application's JVM
 */
record ServerEnvironment(
    InstantSource clock, LongSupplier stopwatchNanos, Transport transport, boolean embedded) {}
