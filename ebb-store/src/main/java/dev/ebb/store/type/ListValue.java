package dev.ebb.store.type;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.rows.PackedRows;

/** A list. Indexes count from 0, and must be in range. */
public final class ListValue extends CollectionValue {
  ListValue(ValueSlot slot) {
    super(slot, Kind.PACKED_LIST, Shapes.LIST, Kind.LIST);
  }

  /** Moves to an index, and returns the element there. */
  public Bytes seek(long index) {
    rows().seek(index);
    return element();
  }

  /** Moves back from an element. Returns false if it was the first. */
  public boolean previous() {
    return cursor.previous();
  }

  /** Puts an element before the one at an index, or with {@link #size} at the end. */
  public void insert(long index, Bytes element) {
    makeRoom(element.length(), 0, true);
    rows().seek(index);
    cursor.insert(row().string(0, element));
  }

  /** Puts a copy of this list's own element at {@code from} before the one at {@code index}. */
  public void insertCopy(long index, long from) {
    Bytes element = seek(from);
    // A spilled string stays where it is while rows move.
    insert(index, PackedRows.fits(element.length(), 0) ? Bytes.of(element.toArray()) : element);
  }

  public void set(long index, Bytes element) {
    makeRoom(element.length(), 0, false);
    rows().seek(index);
    cursor.setString(0, element);
  }

  public void removeRange(long index, long count) {
    if (count == rows().size()) {
      slot.delete();
    } else {
      cursor.removeRange(index, count);
    }
  }

  @Override
  void unpackRow() {
    tree().append(packed.copyTo(row()));
  }

  /** Removes the element that {@link #seek} has just moved to. */
  public void removeFound() {
    cursor.remove();
    deleteIfEmpty();
  }
}
