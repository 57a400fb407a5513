package dev.ebb.lifecycle;

import dev.ebb.store.memory.BlockSource;
import dev.ebb.store.memory.BlockSource.Lease;
import java.lang.management.ManagementFactory;
import java.util.concurrent.atomic.AtomicLong;
import javax.management.JMException;
import javax.management.ObjectName;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has freed blocks go back to the operating system. Once glibc has freed one, it cuts the next from
 * its heap, where they stay resident until that is trimmed.
 */
final class TrimmedBlocks implements BlockSource {
  private static final Logger LOG = LoggerFactory.getLogger(TrimmedBlocks.class);
  private static final long BYTES_PER_TRIM = 16 << 20;

  private final BlockSource source;
  private final Runnable trim;
  private final AtomicLong untrimmedBytes = new AtomicLong();

  TrimmedBlocks(BlockSource source, Runnable trim) {
    this.source = source;
    this.trim = trim;
  }

  /** With the launcher's variable, glibc maps each block on its own. */
  static BlockSource forThisProcess() {
    BlockSource source = BlockSource.forThisJvm();
    boolean isNeeded =
        System.getProperty("os.name", "").equals("Linux")
            && System.getenv("MALLOC_MMAP_THRESHOLD_") == null;
    return isNeeded ? new TrimmedBlocks(source, TrimmedBlocks::trimNativeHeap) : source;
  }

  @Override
  public Lease allocate(int bytes) {
    Lease lease = source.allocate(bytes);
    return new Lease(
        lease.buffer(),
        () -> {
          lease.release().run();
          if (untrimmedBytes.addAndGet(bytes) >= BYTES_PER_TRIM) {
            untrimmedBytes.set(0);
            trim.run();
          }
        });
  }

  /** Does what {@code jcmd System.trim_native_heap} does, and returns whether this JVM can. */
  static boolean trimNativeHeap() {
    try {
      ManagementFactory.getPlatformMBeanServer()
          .invoke(
              new ObjectName("com.sun.management:type=DiagnosticCommand"),
              "systemTrimNativeHeap",
              null,
              null);
      return true;
    } catch (JMException e) {
      LOG.debug("This JVM cannot trim its native heap: {}", e.toString());
      return false;
    }
  }
}
