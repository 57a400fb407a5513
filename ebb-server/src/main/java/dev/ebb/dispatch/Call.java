package dev.ebb.dispatch;

import dev.ebb.client.Client;
import dev.ebb.client.Session;
import dev.ebb.effect.Effect;
import dev.ebb.insight.Removal.Reason;
import dev.ebb.pubsub.KeyEvent;
import dev.ebb.resp.DeferredReply;
import dev.ebb.resp.ReplyWriter;
import dev.ebb.resp.Request;
import dev.ebb.stats.Counter;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Slice;
import dev.ebb.store.keyspace.Database;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.keyspace.Keyspace;
import dev.ebb.store.type.StreamId;
import dev.ebb.store.type.TemporaryValue;
import dev.ebb.store.type.ValueType;
import dev.ebb.text.Integers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a handler is given: the arguments, the keys that they name, and the reply. Argument 0 is the
 * command's name. One instance serves every command in turn.
 */
public final class Call {
  /** Names, patterns and the like are held on the heap, so they have a limit of their own. */
  public static final int MAX_TEXT_BYTES = 1 << 20;

  private static final int MAX_TEXTS_BYTES = 8 << 20;
  private static final int STRING_OVERHEAD_BYTES = 48;
  private static final int REUSED_ENTRIES = 16;

  private final ServerState server;
  private final Dispatcher dispatcher;
  private final Keyspace keyspace;
  private final ReplyWriter reply;
  private final Entry[] entries = new Entry[REUSED_ENTRIES];
  private final byte[] digits = new byte[2 * Integers.MAX_LENGTH + 1];
  private final Slice digitsView = new Slice();
  private final BitSet indexes = new BitSet();
  private final Entry namedEntry;
  private final Blocking blocking;
  private int entriesInUse;
  private boolean nested;
  private boolean inScript;
  private Database database;
  private @Nullable Client client;
  private @Nullable Command command;
  private @Nullable Request request;

  Call(ServerState server, Dispatcher dispatcher) {
    this.dispatcher = dispatcher;
    this.server = server;
    this.keyspace = server.store.keyspace();
    this.reply = server.output.replies();
    this.namedEntry = keyspace.newEntry();
    this.blocking = new Blocking(this, server);
    this.database = keyspace.database(0);
    Arrays.setAll(entries, unused -> keyspace.newEntry());
  }

  void begin(Client client, Command command, Request request) {
    this.client = client;
    this.command = command;
    this.request = request;
    entriesInUse = 0;
  }

  /** Runs the command that has begun, and logs what it changed, even if it then failed. */
  void runHandler() {
    int selected = session().database;
    Request running = request();
    boolean succeeded = false;
    server.rules.deliverFeeds();
    server.effects.beginCommand();
    try {
      command().handler().run(this);
      succeeded = true;
    } finally {
      end(selected, running, succeeded);
    }
  }

  private void end(int selected, Request running, boolean succeeded) {
    try {
      server.rules.endCommand(selected, running, succeeded);
    } finally {
      server.effects.endCommand(selected, running);
    }
  }

  public ServerState server() {
    return server;
  }

  public Client client() {
    return Objects.requireNonNull(client);
  }

  public Session session() {
    return client().session();
  }

  public Command command() {
    return Objects.requireNonNull(command);
  }

  public Request request() {
    return Objects.requireNonNull(request);
  }

  public ReplyWriter reply() {
    return reply;
  }

  /** A place for reply elements whose number is not known yet. */
  public DeferredReply deferredReply() {
    return new DeferredReply(server.buffers, reply.isResp3());
  }

  /** The one instant that the whole command sees, in epoch milliseconds. */
  public long nowMillis() {
    return server.time.nowMillis();
  }

  public int count() {
    return request().count();
  }

  public Bytes argument(int index) {
    return request().argument(index);
  }

  /** Whether an argument is this word, in any case. */
  public boolean is(int index, String word) {
    return NameTable.equalsIgnoringCase(argument(index), word);
  }

  /** The option that an argument names, in any case. Anything else is a syntax error. */
  public <E extends Enum<E>> E optionAt(int index, E[] options) {
    for (E option : options) {
      if (is(index, option.name())) {
        return option;
      }
    }
    throw Errors.syntax();
  }

  /** The option that an argument names, in any case, if it names one. */
  public <E extends Enum<E>> @Nullable E optionOrNullAt(int index, List<E> options) {
    for (int i = 0; i < options.size(); i++) {
      if (is(index, options.get(i).name())) {
        return options.get(i);
      }
    }
    return null;
  }

  /** An argument with one char for each byte. */
  public String text(int index) {
    if (argument(index).length() > MAX_TEXT_BYTES) {
      throw Errors.of("argument " + index + " is longer than " + MAX_TEXT_BYTES + " bytes");
    }
    return argument(index).toLatin1();
  }

  /** The arguments from an index on, as {@link #text}. Together they have a limit too. */
  public List<String> textsFrom(int first) {
    return texts(first, count());
  }

  private List<String> texts(int first, int end) {
    List<String> texts = new ArrayList<>();
    long heapBytes = 0;
    for (int i = first; i < end; i++) {
      texts.add(text(i));
      heapBytes += argument(i).length() + STRING_OVERHEAD_BYTES;
      if (heapBytes > MAX_TEXTS_BYTES) {
        throw Errors.of("the arguments take more than " + MAX_TEXTS_BYTES + " bytes together");
      }
    }
    return texts;
  }

  /** Like {@link #textsFrom}, for names that the server keeps after the command. */
  public List<String> keptTextsFrom(int first) {
    return keptTexts(first, count());
  }

  List<String> keptTexts(int first, int end) {
    List<String> names = texts(first, end);
    if (!server.heapBudget.hasRoomFor(names)) {
      throw new CommandException(
          "OOM subscriptions, watches and awaited keys may take at most a quarter of the Java heap");
    }
    return names;
  }

  public long longAt(int index) {
    return integerOf(argument(index));
  }

  public static long integerOf(Bytes text) {
    return integerOf(text, Errors::notAnInteger);
  }

  public static long integerOf(Bytes text, Supplier<CommandException> refusal) {
    long value = Integers.parseOr(text, Long.MIN_VALUE);
    if (value == Long.MIN_VALUE && !Integers.isInteger(text)) {
      throw refusal.get();
    }
    return value;
  }

  /** An integer in decimal, in a view that the next use overwrites. */
  public Bytes digitsOf(long value) {
    return digitsView.wrap(digits, 0, Integers.format(value, digits, 0));
  }

  /** Likewise for the ID of a stream's entry. */
  public Bytes digitsOf(StreamId id) {
    if (id.millis() < 0 || id.sequence() < 0) {
      return Bytes.ofLatin1(id.toString());
    }
    int dash = Integers.format(id.millis(), digits, 0);
    digits[dash] = '-';
    return digitsView.wrap(digits, 0, Integers.format(id.sequence(), digits, dash + 1));
  }

  /** The client's selected database. */
  public Database database() {
    int number = session().database;
    if (database.number() != number || database.isDropped()) {
      database = keyspace.database(number);
    }
    return database;
  }

  /** The key at an index, to read its value: a hit or a miss, and a use of the key. */
  public Entry read(int index) {
    return accessed(inspect(index));
  }

  /** The key at an index, to read about it, as TTL does: a hit or a miss, but no use. */
  public Entry inspect(int index) {
    return counted(peek(index));
  }

  /**
   * Like {@link #read(int)}, for a key that is no argument. The next call overwrites the entry, and
   * {@link #releaseEntries} is not needed.
   */
  public Entry readNamed(Bytes key) {
    Entry entry = counted(database().lookUp(key, keyspace.hash(key), namedEntry));
    // This counts for eviction, but slides no deadline.
    if (entry.exists() && !session().noTouch) {
      entry.touch();
    }
    return entry;
  }

  private Entry counted(Entry entry) {
    if (entry.exists()) {
      server.statistics.count(Counter.KEYSPACE_HITS);
    } else {
      server.statistics.count(Counter.KEYSPACE_MISSES);
      server.events.publish(KeyEvent.KEYMISS, entry.database().number(), entry.key());
    }
    return entry;
  }

  /** The key at an index, to change it: a use of the key, but no hit or miss. */
  public Entry write(int index) {
    return accessed(peek(index));
  }

  /** Like {@link #read(int)}, for a key that must be absent or of a type. */
  public Entry read(int index, ValueType type) {
    return ofType(read(index), type);
  }

  /** Like {@link #write(int)}, for a key that must be absent or of a type. */
  public Entry write(int index, ValueType type) {
    return ofType(write(index), type);
  }

  private static Entry ofType(Entry entry, ValueType type) {
    if (entry.exists() && entry.type() != type) {
      throw Errors.wrongType();
    }
    return entry;
  }

  /** A value without a key, for a working set or a result. It must be closed. */
  public TemporaryValue newTemporary() {
    return keyspace.newTemporary();
  }

  public Entry writeIn(Database database, int index) {
    return accessed(peekIn(database, index));
  }

  /** The key at an index, leaving no trace in statistics or eviction. */
  public Entry peek(int index) {
    return peekIn(database(), index);
  }

  public Entry peekIn(Database database, int index) {
    Entry entry = entriesInUse < REUSED_ENTRIES ? entries[entriesInUse++] : keyspace.newEntry();
    return database.lookUp(argument(index), hashOf(index), entry);
  }

  /** Like {@link #peek}, for a loop over many keys: the next call overwrites the entry. */
  public Entry peekBriefly(int index) {
    return database().lookUp(argument(index), hashOf(index), namedEntry);
  }

  private long hashOf(int index) {
    long hash = request().knownHash(index);
    return hash == Request.UNKNOWN_HASH ? keyspace.hash(argument(index)) : hash;
  }

  /** Voids the entries handed out so far, so that a loop over many keys can reuse them. */
  public void releaseEntries() {
    entriesInUse = 0;
  }

  private Entry accessed(Entry entry) {
    if (entry.exists() && !session().noTouch) {
      use(entry);
    }
    return entry;
  }

  /** Records an access to a key that exists, for eviction and for a sliding deadline. */
  public void use(Entry entry) {
    entry.touch();
    server.rules.accessed(entry);
  }

  /** Runs another request as part of this one, at the same instant, and writes its reply. */
  public void runNested(Request part) {
    Command outerCommand = command();
    Request outerRequest = request();
    boolean outerIsNested = nested;
    boolean outerIsInScript = inScript;
    nested = true;
    inScript = !outerCommand.isExec();
    try {
      dispatcher.runNested(client(), part);
    } finally {
      nested = outerIsNested;
      inScript = outerIsInScript;
      begin(client(), outerCommand, outerRequest);
    }
  }

  /** Whether the command is part of a transaction or a script. */
  public boolean isNested() {
    return nested;
  }

  public boolean isInScript() {
    return inScript;
  }

  /** The way to run a script. */
  public ScriptRunner scripts() {
    return dispatcher.scripts;
  }

  /** The way to wait for keys. */
  public Blocking blocking() {
    return blocking;
  }

  /**
   * Must be called before the keys of these databases are dropped, and after others take their
   * place.
   */
  public void changedWhole(IntPredicate databases) {
    server.changes.changedWhole(keyspace, databases);
  }

  /** Must be called after every change to a key. */
  public void changed(Entry entry, KeyEvent event) {
    if (!entry.exists()) {
      noteRemoval(entry, event);
    }
    server.changes.changed(entry, event);
  }

  private void noteRemoval(Entry entry, KeyEvent event) {
    Reason reason =
        switch (event) {
          case DEL -> Reason.DELETED;
          case RENAME_FROM -> Reason.RENAMED;
          case MOVE_FROM -> Reason.MOVED;
          default -> null;
        };
    if (reason != null) {
      server.removals.note(entry, reason, client(), command().name());
    }
  }

  /** Reports a change to the fields of a hash that the arguments at these indexes name. */
  public void changed(Entry entry, KeyEvent event, BitSet fields) {
    if (server.events.namesFields()) {
      fields.stream().forEach(index -> server.events.noteField(argument(index)));
    }
    changed(entry, event);
  }

  /** Counts the keys or elements that a command has changed, where they can be several. */
  public void addDirty(long changes) {
    server.effects.addDirty(changes);
  }

  /** An empty set for the indexes of arguments, which the next use empties again. */
  public BitSet indexes() {
    indexes.clear();
    return indexes;
  }

  /** Like {@link #changed}, for a stream's groups and counters, which WATCH and caches ignore. */
  public void changedBookkeeping(Entry entry, KeyEvent event) {
    server.changes.changedBookkeeping(entry, event);
  }

  /**
   * Starts a command to log in place of this one, which would not do the same later or elsewhere.
   * Each further call adds another.
   */
  public Effect logAs(String name) {
    return server.effects.begin(session().database, request()).add(name);
  }

  /** Logs this command for a change that has no keyspace event. */
  public void logAsItCame() {
    server.effects.noteChange();
  }
}
