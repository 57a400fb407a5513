package dev.ebb.change;

import dev.ebb.change.Change.Author;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Slice;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.memory.Chunks;
import dev.ebb.store.memory.SpillBuffer;
import dev.ebb.store.type.ValueType;
import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * What a command, or a step of expiry or eviction, has changed since the last commit: the keys, and
 * the {@link Effects} that repeat the changes elsewhere. Keys are copied, because a record may be
 * freed before the commit. While nobody reads the changes, only the effects are kept.
 *
 * <pre>
 * bytes  field of a change
 *     4  header   bit 18: same key as the change before | 17: by the server | 16: a removal
 *                 bits 15..8: the key's type, or all ones if it is gone | 7..0: event
 *     8  deadline
 *   16+  database, hash and key, unless it is the same key
 *    4+  for an ELEMENT, its name
 * </pre>
 */
@SuppressWarnings("EnumOrdinal") // The numbers never leave this class.
public final class ChangeSet {
  /** What the changes to one key take at most beside its name, without those to its elements. */
  public static final int BYTES_PER_KEY = 88;

  private static final int TYPE_SHIFT = 8;
  private static final int CODE_MASK = 0xFF;
  private static final int GONE = CODE_MASK;
  private static final int REMOVAL = 1 << 16;
  private static final int BY_SERVER = 1 << 17;
  private static final int SAME_KEY = 1 << 18;
  private static final KeyEvent[] EVENTS = KeyEvent.values();
  private static final ValueType[] TYPES = ValueType.values();

  private final SpillBuffer buffer;
  private final Effects effects;
  private final Change change = new Change();
  private final Slice keyView = new Slice();
  private final Slice elementView = new Slice();
  private BooleanSupplier readers = () -> true;
  private boolean isBegun;
  private boolean hasReaders;
  private @Nullable IntPredicate changedDatabases;
  private boolean commandFailed;
  private boolean areDeadlinesFinal;
  private long end;
  private int lastDatabase;
  private long lastHash;
  private int nextHeader;

  public ChangeSet(Chunks buffers, EffectLog log) {
    buffer = new SpillBuffer(buffers);
    effects = new Effects(buffers, log);
  }

  /** {@code readers} tells whether anybody reads changes. It is asked once for each commit. */
  public void recordWhile(BooleanSupplier readers) {
    this.readers = readers;
  }

  /** Returns whether changes are to be recorded. */
  private boolean begin() {
    if (!isBegun) {
      isBegun = true;
      hasReaders = readers.getAsBoolean();
    }
    return hasReaders;
  }

  /** Whether the changes since the last commit have readers, and so were recorded. */
  public boolean hasReaders() {
    return begin();
  }

  public Effects effects() {
    return effects;
  }

  /** Records what has just happened to a key. A key that the entry has created is also NEW. */
  public void add(Entry entry, KeyEvent event, Author author) {
    if (begin()) {
      record(entry, event, author);
    }
  }

  private void record(Entry entry, KeyEvent event, Author author) {
    boolean wasAbsent = event.isWrite() && entry.takeWasAbsent();
    int flags = author == Author.SERVER ? BY_SERVER : 0;
    if (!entry.exists()) {
      write(entry, event, flags | GONE << TYPE_SHIFT | (wasAbsent ? 0 : REMOVAL), null);
      return;
    }
    flags |= entry.type().ordinal() << TYPE_SHIFT;
    if (wasAbsent && event != KeyEvent.NEW) {
      write(entry, KeyEvent.NEW, flags, null);
    }
    write(entry, event, event.isElementExpiry() ? flags | REMOVAL : flags, null);
  }

  /** Records that the store is about to remove a key. */
  public void addRemoval(Entry entry, KeyEvent event) {
    if (begin()) {
      write(entry, event, BY_SERVER | REMOVAL | GONE << TYPE_SHIFT, null);
    }
  }

  /** Names a field or member for the collection's event that is added next. */
  public void addElement(Entry entry, Bytes element) {
    if (begin()) {
      write(entry, KeyEvent.ELEMENT, GONE << TYPE_SHIFT, element);
    }
  }

  /** Records that any key of these databases may have come or gone. */
  public void addDatabaseWide(IntPredicate databases) {
    if (begin()) {
      changedDatabases = changedDatabases == null ? databases : changedDatabases.or(databases);
    }
  }

  private void write(Entry entry, KeyEvent event, int flags, @Nullable Bytes element) {
    int database = entry.database().number();
    boolean sameKey = end > 0 && entry.keyHash() == lastHash && database == lastDatabase;
    buffer.writeInt(event.ordinal() | flags | (sameKey ? SAME_KEY : 0));
    buffer.writeLong(entry.deadline());
    if (!sameKey) {
      lastDatabase = database;
      lastHash = entry.keyHash();
      buffer.writeInt(database);
      buffer.writeLong(lastHash);
      buffer.writeBytes(entry.key());
    }
    if (element != null) {
      buffer.writeBytes(element);
    }
    if (!buffer.isTruncated()) {
      end = buffer.size();
    } else if (event.isWrite()) {
      // With no memory to tell which keys have changed, all may have.
      changedDatabases = anyDatabase -> true;
    }
  }

  /** Whether there was no memory to name all keys that have changed. */
  public boolean isTruncated() {
    return buffer.isTruncated();
  }

  public void markDeadlinesFinal() {
    areDeadlinesFinal = begin();
  }

  public boolean areDeadlinesFinal() {
    return areDeadlinesFinal;
  }

  public void markCommandFailed() {
    commandFailed = begin();
  }

  public boolean hasCommandFailed() {
    return commandFailed;
  }

  /** The databases that have changed as a whole, if any. */
  public @Nullable IntPredicate changedDatabases() {
    return changedDatabases;
  }

  /** Starts to read the changes in their order. None may be added meanwhile. */
  public @Nullable Change first() {
    buffer.seek(0);
    nextHeader = end > 0 ? buffer.readInt() : 0;
    return next();
  }

  public @Nullable Change next() {
    if (buffer.position() == end) {
      return null;
    }
    int header = nextHeader;
    int type = header >>> TYPE_SHIFT & CODE_MASK;
    change.event = EVENTS[header & CODE_MASK];
    change.type = type == GONE ? null : TYPES[type];
    change.author = (header & BY_SERVER) == 0 ? Author.CLIENT : Author.SERVER;
    change.removal = (header & REMOVAL) != 0;
    change.deadline = buffer.readLong();
    if ((header & SAME_KEY) == 0) {
      change.database = buffer.readInt();
      change.keyHash = buffer.readLong();
      change.key = buffer.readBytes(keyView);
    }
    if (change.event == KeyEvent.ELEMENT) {
      change.element = buffer.readBytes(elementView);
    }
    nextHeader = buffer.position() < end ? buffer.readInt() : 0;
    change.lastOfKey = (nextHeader & SAME_KEY) == 0;
    return change;
  }

  public boolean isEmpty() {
    return !isBegun && effects.isEmpty();
  }

  public void clear() {
    effects.clear();
    isBegun = false;
    if (hasReaders) {
      buffer.clear();
      changedDatabases = null;
      commandFailed = false;
      areDeadlinesFinal = false;
      end = 0;
    }
  }
}
