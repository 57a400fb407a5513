package dev.ebb.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The server and its launcher read the same limit from mocked files. */
final class CgroupTest {
  private static final long MACHINE_BYTES = 24L << 30;
  private static final String UNIFIED =
      "35 24 0:30 / /sys/fs/cgroup rw,nosuid shared:9 - cgroup2 cgroup2 rw,nsdelegate";

  @TempDir Path root;

  private void write(String name, Object line) throws IOException {
    Files.createDirectories(root.resolve(name).getParent());
    Files.writeString(root.resolve(name), line + "\n");
  }

  private void place(String mount, String groups) throws IOException {
    write("proc/meminfo", "MemTotal:       " + (MACHINE_BYTES >> 10) + " kB");
    write("proc/self/mountinfo", "24 1 8:1 / / rw - ext4 /dev/sda1 rw\n" + mount);
    write("proc/self/cgroup", groups);
  }

  private void assertLimit(long bytes) throws IOException {
    assertThat(MemoryCeiling.machineBytes(root)).isEqualTo(bytes);
    String script = "set -eu; root=..; source ../bin/launch.sh; memory_limit \"$0\"";
    Process launcher =
        new ProcessBuilder("bash", "-c", script, root.toString()).redirectErrorStream(true).start();
    assertThat(launcher.getInputStream()).hasContent(bytes == MACHINE_BYTES ? "" : "" + bytes);
  }

  @Test
  void aLimitOnAParentGroupCounts() throws IOException {
    place(UNIFIED, "0::/pods/pod7/ebb");
    write("sys/fs/cgroup/pods/pod7/ebb/memory.max", "max");
    write("sys/fs/cgroup/pods/pod7/memory.max", 256 << 20);
    write("sys/fs/cgroup/pods/memory.max", 8L << 30);

    assertLimit(256 << 20);
  }

  @Test
  void aContainerSeesItsOwnGroupAsTheRoot() throws IOException {
    place(UNIFIED, "0::/");
    write("sys/fs/cgroup/memory.max", 2L << 30);

    assertLimit(2L << 30);
  }

  @Test
  void version1MountsOnlyTheContainersGroup() throws IOException {
    place(
        "40 36 0:36 /docker/ab12 /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory",
        "5:cpu,cpuacct:/other\n4:memory:/docker/ab12\n0::/");
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", 512 << 20);

    assertLimit(512 << 20);
  }

  @Test
  void aLimitAboveTheMachineIsNone() throws IOException {
    place("40 36 0:36 / /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory", "4:memory:/a/b");
    write("sys/fs/cgroup/memory/a/b/memory.limit_in_bytes", 9223372036854771712L);
    write("sys/fs/cgroup/memory/a/memory.limit_in_bytes", 64L << 30);

    assertLimit(MACHINE_BYTES);
  }
}
