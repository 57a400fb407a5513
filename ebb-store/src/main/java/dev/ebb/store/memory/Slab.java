package dev.ebb.store.memory;

import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * The pages that one heap holds for one size class. Slots come from the current page. The others
 * wait in bins by how full they are: the fullest becomes current next, and compaction empties the
 * sparsest. A free slot starts with the offset of the next free slot in its page.
 */
final class Slab implements PageOwner {
  private static final int FULL_BIN = 8;
  private static final short NO_OFFSET = -1;

  private final PagePool pool;
  private final Memory memory;
  private final Meter meter;
  private final Relocator relocator;
  private final int slotBytes;
  private final int slotsPerPage;
  private final @Nullable Page[] bins = new Page[FULL_BIN + 1];
  private @Nullable Page current;
  private long slots;
  private long freeSlots;
  private boolean reportedWasteful;
  private boolean retired;

  Slab(PagePool pool, Meter meter, Relocator relocator, int slotBytes) {
    this.pool = pool;
    this.memory = pool.memory();
    this.meter = meter;
    this.relocator = relocator;
    this.slotBytes = slotBytes;
    this.slotsPerPage = Page.BYTES / slotBytes;
  }

  int slotBytes() {
    return slotBytes;
  }

  long allocate() {
    Page page = current;
    if (page == null || page.liveSlots == slotsPerPage) {
      page = turnPage();
    }
    long address;
    if (page.firstFreeOffset == NO_OFFSET) {
      address = page.address() + (long) page.slotsEverUsed++ * slotBytes;
    } else {
      address = page.address() + page.firstFreeOffset;
      page.firstFreeOffset = (short) memory.getInt(address);
    }
    page.liveSlots++;
    freeSlots--;
    meter.add(slotBytes);
    return address;
  }

  private Page turnPage() {
    Page page = null;
    for (int bin = FULL_BIN - 1; bin >= 0 && page == null; bin--) {
      page = bins[bin];
    }
    if (page == null) {
      page = pool.acquire(this);
      page.liveSlots = 0;
      page.slotsEverUsed = 0;
      page.firstFreeOffset = NO_OFFSET;
      slots += slotsPerPage;
      freeSlots += slotsPerPage;
    } else {
      unlink(page);
    }
    if (current != null) {
      link(current);
    }
    current = page;
    return page;
  }

  void free(Page page, long address) {
    memory.putInt(address, page.firstFreeOffset);
    page.firstFreeOffset = (short) (address - page.address());
    page.liveSlots--;
    freeSlots++;
    meter.add(-slotBytes);
    if (page.liveSlots == 0) {
      detach(page);
      release(page);
    } else if (page != current && page.liveSlots * FULL_BIN < page.position * slotsPerPage) {
      unlink(page);
      link(page);
    }
    if (!reportedWasteful && freeSlots > slotsPerPage + (slots >> 4)) {
      reportedWasteful = true;
      pool.reportWaste(this);
    }
  }

  /** Empties the sparsest page. Returns false instead once the waste is down to 1/32. */
  boolean compactOnePage() {
    if (!retired && freeSlots > slotsPerPage + (slots >> 5)) {
      for (int bin = 0; bin < FULL_BIN; bin++) {
        Page page = bins[bin];
        if (page != null) {
          evacuate(page);
          return true;
        }
      }
    }
    reportedWasteful = false;
    return false;
  }

  @Override
  public void evacuate(Page page) {
    detach(page);
    if (!retired) {
      moveLiveSlots(page);
    }
    release(page);
  }

  private void moveLiveSlots(Page page) {
    BitSet free = new BitSet(page.slotsEverUsed);
    for (int at = page.firstFreeOffset; at != NO_OFFSET; at = memory.getInt(page.address() + at)) {
      free.set(at / slotBytes);
    }
    for (int slot = free.nextClearBit(0);
        slot < page.slotsEverUsed;
        slot = free.nextClearBit(slot + 1)) {
      long from = page.address() + (long) slot * slotBytes;
      long to = allocate();
      memory.copy(from, to, slotBytes);
      relocator.moved(from, to);
    }
  }

  /** Declares every allocation dead, without freeing any yet. */
  void retire() {
    retired = true;
  }

  /** Releases one page of a retired slab. Returns false if none is left. */
  boolean releaseOnePage() {
    Page page = current;
    for (int bin = 0; bin <= FULL_BIN && page == null; bin++) {
      page = bins[bin];
    }
    if (page != null) {
      evacuate(page);
    }
    return page != null;
  }

  private void release(Page page) {
    slots -= slotsPerPage;
    freeSlots -= slotsPerPage - page.liveSlots;
    meter.add((long) -page.liveSlots * slotBytes);
    pool.release(page);
  }

  private void detach(Page page) {
    if (page == current) {
      current = null;
    } else {
      unlink(page);
    }
  }

  private void link(Page page) {
    page.position = page.liveSlots * FULL_BIN / slotsPerPage;
    Page first = bins[page.position];
    page.previous = null;
    page.next = first;
    if (first != null) {
      first.previous = page;
    }
    bins[page.position] = page;
  }

  private void unlink(Page page) {
    if (page.previous == null) {
      bins[page.position] = page.next;
    } else {
      page.previous.next = page.next;
    }
    if (page.next != null) {
      page.next.previous = page.previous;
    }
  }
}
