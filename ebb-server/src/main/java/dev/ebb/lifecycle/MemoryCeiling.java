package dev.ebb.lifecycle;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;

/**
 * How much the store may take off the heap. Linux kills a process that takes too much, and the JVM
 * stalls before it refuses, so Ebb has to stop short of both by itself.
 *
 * @param machineBytes the cgroup's limit, or else physical memory
 * @param heapBytes the size to which the Java heap may grow
 * @param directCapBytes the JVM's cap on direct memory
 */
record MemoryCeiling(long machineBytes, long heapBytes, long directCapBytes) {
  /** The JVM's code, classes, threads and compiler, and the replies that Netty holds. */
  private static final long JVM_BYTES = 88 << 20;

  /** The part of the memory that is left to the kernel, for page tables and sockets. */
  private static final int KERNEL_DIVISOR = 64;

  /** The part that the store gets even beside a heap that could take all. */
  private static final int LEAST_DIVISOR = 8;

  /** Netty's buffers count against the same cap. */
  private static final long MAX_NETWORK_BYTES = 64 << 20;

  static MemoryCeiling ofThisJvm() {
    long machine = machineBytes(Path.of("/"));
    long cap =
        Long.parseLong(
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .getVMOption("MaxDirectMemorySize")
                .getValue());
    long heap = Runtime.getRuntime().maxMemory();
    // A JVM that has missed the limit allows a heap that it can never have. By default it is a
    // quarter.
    return new MemoryCeiling(machine, heap > machine ? machine / 4 : heap, cap > 0 ? cap : heap);
  }

  /** The JVM is asked only where Linux does not tell. */
  static long machineBytes(Path root) {
    long physical =
        Cgroup.physicalBytes(root)
            .orElseGet(
                () ->
                    ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class)
                        .getTotalMemorySize());
    return Math.min(physical, Cgroup.memoryLimitBytes(root));
  }

  long bytes() {
    long left = machineBytes - machineBytes / KERNEL_DIVISOR - JVM_BYTES - heapBytes;
    long ofMachine = Math.max(left, machineBytes / LEAST_DIVISOR);
    return Math.min(ofMachine, directCapBytes - Math.min(MAX_NETWORK_BYTES, directCapBytes / 4));
  }

  /** The ceiling and its cause, for the log. */
  String describe() {
    String cap = directCapBytes < machineBytes ? (directCapBytes >> 20) + " MB" : "above that";
    return "%s MB (memory %s MB, Java heap %s MB, direct-memory cap %s)"
        .formatted(bytes() >> 20, machineBytes >> 20, heapBytes >> 20, cap);
  }
}
