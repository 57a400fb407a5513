package dev.ebb.dispatch;

import dev.ebb.resp.QuotedRequest;
import dev.ebb.resp.Request;
import dev.ebb.store.budget.Demand;
import dev.ebb.store.bytes.Bytes;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.IntConsumer;
import java.util.function.ObjIntConsumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A command's one declaration. Dispatch, prefetching, memory reservation, COMMAND and the manual's
 * table all derive from it.
 */
public final class Command {
  /** Runs a command: checks all that can fail, then changes, then replies. */
  @FunctionalInterface
  public interface Handler {
    void run(Call call);
  }

  /** Tells which arguments of a request MONITOR and SLOWLOG must not show. */
  @FunctionalInterface
  public interface Secrets {
    boolean include(Call call, int index);

    /** For a command that asks about another, whose name is the argument at {@code start}. */
    static Secrets ofQuoted(int start) {
      return (call, index) -> {
        Command quoted =
            call.part(CommandTable.class).resolve(new QuotedRequest(call.request(), start));
        return index > start && (quoted == null || quoted.declared.secrets != null);
      };
    }
  }

  /**
   * Which arguments are channels that the user must be allowed. Leaving one needs no permission.
   */
  public enum Channels {
    NONE,
    FIRST,
    ALL,
    PATTERNS
  }

  /** The dispatcher knows it by name, since its refusal ends the transaction. */
  public static final String EXEC = "exec";

  private static final Bytes REDACTED = Bytes.ofLatin1("(redacted)");

  private final Builder declared;
  private final Handler handler;
  private final List<Command> subcommands;
  private final @Nullable NameTable subcommandsByName;

  // Read for every call, so kept one load away.
  private final String name;
  private final int arity;
  private final boolean write;
  private final boolean mayGrow;
  private final boolean keepsBooks;
  private final boolean brief;
  private final boolean exec;
  private final boolean namesAllKeys;
  private final @Nullable KeySpec leadingKeys;
  private final int onlyKey;
  private final List<KeySpec> writtenKeys;
  private int number;

  private Command(Builder builder, Handler handler) {
    this.declared = builder;
    this.handler = handler;
    this.subcommands = builder.subcommands;
    this.subcommandsByName =
        subcommands.isEmpty() ? null : new NameTable(NameTable.namesOf(subcommands));
    this.name = builder.name;
    this.arity = builder.arity;
    this.write = builder.flags.contains(Flag.WRITE);
    this.mayGrow = builder.flags.contains(Flag.DENYOOM);
    this.keepsBooks = builder.keepsBooks;
    this.exec = name.equals(EXEC);
    this.namesAllKeys =
        !builder.keys.isEmpty() && builder.keys.stream().noneMatch(KeySpec::isOpaque);
    this.brief = builder.brief || builder.flags.contains(Flag.FAST);
    this.writtenKeys =
        builder.keys.stream()
            .filter(
                spec ->
                    spec.uses().contains(KeySpec.Use.INSERT)
                        || spec.uses().contains(KeySpec.Use.UPDATE))
            .toList();
    this.leadingKeys =
        builder.keys.stream()
            .findFirst()
            .filter(KeySpec::namesKeys)
            .filter(KeySpec::hasFixedStart)
            .orElse(null);
    this.onlyKey =
        builder.keys.size() == 1 && builder.keys.get(0).shape() == KeySpec.Shape.SINGLE
            ? builder.keys.get(0).index()
            : 0;
  }

  /** Starts a declaration. A subcommand is named as in {@code "CLIENT|LIST"}. */
  public static Builder named(String name) {
    return new Builder(name.toLowerCase(Locale.ROOT));
  }

  /** In lower case, with its container for a subcommand. */
  public String name() {
    return name;
  }

  /** The number of arguments with the name; if negative, the least number. */
  public int arity() {
    return arity;
  }

  /** Shows the index of each key that a request of the right arity names. */
  void forEachKey(Request request, IntConsumer visitor) {
    forEachKey(keys(), request, (spec, index) -> visitor.accept(index));
  }

  /** Like {@link #forEachKey}, for the keys that it may add data to. */
  void forEachWrittenKey(Request request, ObjIntConsumer<KeySpec> visitor) {
    forEachKey(writtenKeys, request, visitor);
  }

  private static void forEachKey(
      List<KeySpec> specs, Request request, ObjIntConsumer<KeySpec> visitor) {
    for (KeySpec spec : specs) {
      int end = Math.min(spec.end(request), request.count());
      for (int i = spec.first(request); i < end; i += spec.step()) {
        visitor.accept(spec, i);
      }
    }
  }

  /** How many times a write may store what its request holds. */
  int copies() {
    return declared.copies;
  }

  public boolean acceptsCount(int count) {
    return arity < 0 ? count >= -arity : count == arity;
  }

  public boolean has(Flag flag) {
    return declared.flags.contains(flag);
  }

  public List<KeySpec> keys() {
    return declared.keys;
  }

  /** What a request does with the keys of a spec. Options follow what the arity demands. */
  public List<KeySpec.Use> usesOf(KeySpec spec, Request request) {
    KeySpec.ExactUses exact = declared.exactUses;
    return exact == null
        ? spec.uses()
        : exact.given(
            word ->
                IntStream.range(Math.abs(arity), request.count())
                    .anyMatch(i -> NameTable.equalsIgnoringCase(request.argument(i), word)));
  }

  /** The index of its key if every request has exactly one, or else 0. */
  int onlyKey() {
    return onlyKey;
  }

  /** The keys that are worth prefetching. */
  public @Nullable KeySpec leadingKeys() {
    return leadingKeys;
  }

  /** The ACL categories: those that were declared, and those that follow from the flags. */
  public Set<Category> categories() {
    Set<Category> categories = EnumSet.of(has(Flag.FAST) ? Category.FAST : Category.SLOW);
    categories.addAll(declared.categories);
    if (has(Flag.WRITE)) {
      categories.add(Category.WRITE);
    }
    if (has(Flag.READONLY) && !categories.contains(Category.SCRIPTING)) {
      categories.add(Category.READ);
    }
    if (has(Flag.ADMIN)) {
      categories.addAll(List.of(Category.ADMIN, Category.DANGEROUS));
    }
    if (has(Flag.BLOCKING)) {
      categories.add(Category.BLOCKING);
    }
    if (has(Flag.PUBSUB)) {
      categories.add(Category.PUBSUB);
    }
    return categories;
  }

  Channels channels() {
    return declared.channels;
  }

  public List<String> tips() {
    return declared.tips;
  }

  /** The arguments after the name, as a manual writes them. */
  public String syntax() {
    return declared.syntax;
  }

  public String summary() {
    return declared.summary;
  }

  public List<Command> subcommands() {
    return subcommands;
  }

  @Nullable NameTable subcommandsByName() {
    return subcommandsByName;
  }

  Handler handler() {
    return handler;
  }

  /** Its place in {@link CommandTable#withSubcommands}. */
  public int number() {
    return number;
  }

  void number(int number) {
    this.number = number;
  }

  /** Whether this request would have to wait while writes are paused. */
  public boolean mayWrite(Call call) {
    return has(Flag.WRITE) || declared.mayWrite.test(call);
  }

  /** Only the commands that run a script have this flag. */
  boolean runsScript() {
    return has(Flag.SKIP_MONITOR);
  }

  Bytes shownArgument(Call call, int index) {
    Secrets secrets = declared.secrets;
    return index > 0 && secrets != null && secrets.include(call, index)
        ? REDACTED
        : call.argument(index);
  }

  /** Whether it has keys, and touches none that its arguments do not name. */
  boolean namesAllKeys() {
    return namesAllKeys;
  }

  boolean isWrite() {
    return write;
  }

  boolean mayGrow() {
    return mayGrow;
  }

  boolean keepsBooks() {
    return keepsBooks;
  }

  /** Whether the time that it takes follows the size of its request and its reply. */
  boolean isBrief() {
    return brief;
  }

  boolean isExec() {
    return exec;
  }

  boolean isQueued() {
    return declared.queued;
  }

  boolean runsWhileSubscribed() {
    return declared.whileSubscribed;
  }

  @Nullable Estimator estimator() {
    return declared.estimator;
  }

  boolean growsBeyondRequest() {
    return declared.growsBeyondRequest;
  }

  /** A declaration in the making. */
  public static final class Builder {
    private final String name;
    private int arity;
    private Set<Flag> flags = Set.of();
    private List<KeySpec> keys = List.of();
    private KeySpec.@Nullable ExactUses exactUses;
    private List<Category> categories = List.of();
    private Channels channels = Channels.NONE;
    private List<String> tips = List.of();
    private List<Command> subcommands = List.of();
    private String syntax = "";
    private String summary = "";
    private Predicate<Call> mayWrite = call -> false;
    private @Nullable Secrets secrets;
    private boolean whileSubscribed;
    private boolean queued = true;
    private @Nullable Estimator estimator;
    private boolean growsBeyondRequest;

    private boolean keepsBooks;
    private boolean brief;
    private int copies = 1;

    private Builder(String name) {
      this.name = name;
    }

    public Builder arity(int arity) {
      this.arity = arity;
      return this;
    }

    public Builder flags(Flag first, Flag... rest) {
      flags = EnumSet.of(first, rest);
      return this;
    }

    public Builder keys(KeySpec... specs) {
      keys = List.of(specs);
      return this;
    }

    public Builder exactUses(KeySpec.ExactUses exactUses) {
      this.exactUses = exactUses;
      return this;
    }

    /** For a write that may put its arguments into two trees. */
    public Builder storesTwice() {
      copies = 2;
      return this;
    }

    /** For a write without {@link Flag#DENYOOM} that can add a deadline, a name or the like. */
    public Builder keepsBooks() {
      keepsBooks = true;
      return this;
    }

    /** For a command that is as quick as those flagged {@link Flag#FAST}, where Redis is not. */
    public Builder brief() {
      brief = true;
      return this;
    }

    public Builder categories(Category... categories) {
      this.categories = List.of(categories);
      return this;
    }

    public Builder channels(Channels channels) {
      this.channels = channels;
      return this;
    }

    public Builder tips(String... tips) {
      this.tips = List.of(tips);
      return this;
    }

    public Builder doc(String syntax, String summary) {
      this.syntax = syntax;
      this.summary = summary;
      return this;
    }

    /**
     * For a command without {@link Flag#WRITE} of which some requests count as writes, as PUBLISH
     * and most scripts do. The test is given a request of the right arity, and must not throw.
     */
    public Builder mayWrite(Predicate<Call> test) {
      mayWrite = test;
      return this;
    }

    public Builder secrets(Secrets secrets) {
      this.secrets = secrets;
      return this;
    }

    /** Has the command run at once between MULTI and EXEC. */
    public Builder neverQueued() {
      queued = false;
      return this;
    }

    /** Allows the command to a RESP2 client that has subscriptions. */
    public Builder whileSubscribed() {
      whileSubscribed = true;
      return this;
    }

    /**
     * For a write that adds no more than its request holds. Only a large request near the limit is
     * estimated, so that overwriting a value evicts nothing for it.
     */
    public Builder demands(Estimator estimator) {
      this.estimator = estimator;
      return this;
    }

    /** For a write that can add far more than its request holds. Every call is estimated. */
    public Builder demandsBeyondRequest(Estimator estimator) {
      growsBeyondRequest = true;
      return demands(estimator);
    }

    public Builder subcommands(List<Command> subcommands) {
      this.subcommands = List.copyOf(subcommands);
      return this;
    }

    public Command runs(Handler handler) {
      return new Command(this, handler);
    }

    /**
     * For an administrative command, whose handler is a method of its family. See {@link Parts}.
     */
    public <F> Command runs(Class<F> family, BiConsumer<F, Call> handler) {
      return runs(call -> handler.accept(call.part(family), call));
    }

    /** Ends the declaration of a command that is nothing without a subcommand. */
    public Command container() {
      return arity(-2)
          .runs(
              call -> {
                throw Errors.wrongArity(call.command());
              });
    }
  }

  /** Works out a call's demand before it runs. It may refuse bad arguments, but changes nothing. */
  @FunctionalInterface
  public interface Estimator {
    void estimate(Call call, Demand demand);
  }
}
