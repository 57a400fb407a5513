package dev.ebb.server;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/**
 * How much the store may take off the heap. Linux kills a process that takes too much, and the JVM
 * stalls before it refuses, so Ebb has to stop short of both by itself.
 *
 * @param machineBytes the cgroup's limit, or else physical memory
 * @param directCapBytes the JVM's cap on direct memory
 */
record MemoryCeiling(long machineBytes, long directCapBytes) {
  /** The JVM's code, classes, threads and heap. */
  private static final long JVM_BYTES = 96 << 20;

  /** Netty's buffers count against the same cap. */
  private static final long MAX_NETWORK_BYTES = 64 << 20;

  static MemoryCeiling ofThisJvm() {
    long machine =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    long cap =
        Long.parseLong(
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .getVMOption("MaxDirectMemorySize")
                .getValue());
    return new MemoryCeiling(machine, cap > 0 ? cap : Runtime.getRuntime().maxMemory());
  }

  long bytes() {
    long ofMachine = machineBytes - machineBytes / 16 - Math.min(JVM_BYTES, machineBytes * 3 / 4);
    return Math.min(ofMachine, directCapBytes - Math.min(MAX_NETWORK_BYTES, directCapBytes / 4));
  }

  /** The ceiling and its cause, for the log. */
  String describe() {
    String cap = directCapBytes < machineBytes ? (directCapBytes >> 20) + " MB" : "above that";
    return "%d MB (memory %d MB, direct-memory cap %s)"
        .formatted(bytes() >> 20, machineBytes >> 20, cap);
  }
}
