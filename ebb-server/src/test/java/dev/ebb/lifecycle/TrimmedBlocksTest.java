package dev.ebb.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.memory.BlockSource;
import dev.ebb.store.memory.BlockSource.Lease;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

final class TrimmedBlocksTest {
  @Test
  void theHeapIsTrimmedAfterEverySixteenFreedMegabytes() {
    List<String> steps = new ArrayList<>();
    BlockSource source =
        new TrimmedBlocks(
            bytes -> new Lease(ByteBuffer.allocate(0), () -> steps.add("free")),
            () -> steps.add("trim"));

    for (int i = 0; i < 5; i++) {
      source.allocate(8 << 20).release().run();
    }

    assertThat(steps).containsExactly("free", "free", "trim", "free", "free", "trim", "free");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void thisJvmCanTrim() {
    assertThat(TrimmedBlocks.trimNativeHeap()).isTrue();
  }
}
