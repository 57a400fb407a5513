package dev.ebb.store.memory;

import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * The pages that one heap holds for one size class. Slots come from the current page. The others
 * wait in bins by how full they are: the fullest becomes current next, and compaction empties the
 * sparsest.
 *
 * <p>A page's free slots form a stack that is kept in some of them, the holders. A holder starts
 * with the 2-byte offset of the next holder, which is full, and goes on with the offsets of other
 * free slots. A plain list would cost each allocation a cache miss to read the next link.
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
  private final short offsetsPerHolder;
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
    this.offsetsPerHolder = (short) (slotBytes / Short.BYTES - 1);
  }

  int slotBytes() {
    return slotBytes;
  }

  long allocate() {
    Page page = current;
    if (page == null || page.liveSlots == slotsPerPage) {
      page = turnPage();
    }
    long address =
        page.address()
            + (page.holder == NO_OFFSET ? (long) page.slotsEverUsed++ * slotBytes : popFree(page));
    page.liveSlots++;
    freeSlots--;
    meter.add(slotBytes);
    return address;
  }

  private short popFree(Page page) {
    short holder = page.holder;
    short link = memory.getShort(page.address() + holder + (long) page.heldOffsets * Short.BYTES);
    if (page.heldOffsets > 0) {
      page.heldOffsets--;
      return link;
    }
    page.holder = link;
    page.heldOffsets = offsetsPerHolder;
    return holder;
  }

  private void pushFree(Page page, short offset) {
    if (page.holder == NO_OFFSET || page.heldOffsets == offsetsPerHolder) {
      memory.putShort(page.address() + offset, page.holder);
      page.holder = offset;
      page.heldOffsets = 0;
    } else {
      page.heldOffsets++;
      memory.putShort(page.address() + page.holder + (long) page.heldOffsets * Short.BYTES, offset);
    }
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
      page.holder = NO_OFFSET;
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
    pushFree(page, (short) (address - page.address()));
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
    if (!reportedWasteful && freeSlots > slotsPerPage + slots / 24) {
      reportedWasteful = true;
      pool.reportWaste(this);
    }
  }

  /** Empties the sparsest page. Returns false instead once the waste is down to 1/32. */
  boolean compactOnePage() {
    if (!retired && freeSlots > slotsPerPage + slots / 32) {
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
    while (page.holder != NO_OFFSET) {
      free.set(popFree(page) / slotBytes);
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
