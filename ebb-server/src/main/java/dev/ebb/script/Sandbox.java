package dev.ebb.script;

import dev.ebb.lua.library.Libraries;
import dev.ebb.lua.value.LuaError;
import dev.ebb.lua.value.LuaString;
import dev.ebb.lua.value.LuaTable;
import dev.ebb.lua.value.LuaValues;
import dev.ebb.lua.value.Meter;
import dev.ebb.lua.vm.Arguments;
import dev.ebb.lua.vm.Builtin;
import dev.ebb.lua.vm.Closure;
import dev.ebb.lua.vm.Lua;
import dev.ebb.lua.vm.ScriptFailure;
import dev.ebb.resp.ReplyWriter;
import dev.ebb.resp.Request;
import dev.ebb.stats.Statistics;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.time.Time;
import java.security.MessageDigest;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The Lua runtime, with the three sets of read-only globals that code can see: those of scripts, of
 * functions, and of a library's source while it registers its functions.
 */
final class Sandbox {
  private static final LuaString KEYS = LuaString.of("KEYS");
  private static final LuaString ARGV = LuaString.of("ARGV");
  private static final LuaString HANDLE = LuaString.of("handle");
  private static final int FIRST_KEY = 3;
  private static final int BYTES_PER_ARGUMENT = 72;

  private final MessageDigest hasher = Digest.newHasher();
  private final Lua lua;
  private final Meter meter;
  private final Time time;
  private final long startNanos;
  private final RedisLibrary redis;
  private final ResultWriter results;
  private @Nullable LuaTable scriptGlobals;
  private @Nullable LuaTable functionGlobals;
  private @Nullable LuaTable loadingGlobals;
  private @Nullable Registration registration;

  Sandbox(long limitBytes, Watchdog watchdog, Time time, Statistics statistics) {
    this.lua = new Lua(limitBytes, watchdog::poll);
    this.meter = lua.meter();
    this.time = time;
    this.startNanos = time.nanos();
    this.redis = new RedisLibrary(meter, watchdog, hasher);
    this.results = new ResultWriter(statistics, 2 * limitBytes);
  }

  Digest digestOf(Bytes source) {
    return Digest.of(source, hasher);
  }

  Closure compile(Bytes source, LuaString chunkName, String errorPrefix) {
    try {
      meter.checkFits(source.length());
      return lua.load(Shebang.codeOf(source).toArray(), chunkName);
    } catch (LuaError invalid) {
      throw ScriptException.of(errorPrefix + invalid.getMessage());
    }
  }

  void run(Script script, Request request, int keyCount, ReplyWriter reply) {
    redis.beginScript();
    Object result;
    try {
      meter.checkFits(request.byteCount() + (long) BYTES_PER_ARGUMENT * request.count());
      LuaTable keys = tableOf(request, FIRST_KEY, FIRST_KEY + keyCount);
      LuaTable arguments = tableOf(request, FIRST_KEY + keyCount, request.count());
      result =
          script.isFunction()
              ? runFunction(script, keys, arguments)
              : runScript(script, keys, arguments);
    } catch (LuaError noRoomForArguments) {
      throw ScriptException.of(noRoomForArguments.getMessage());
    } catch (ScriptFailure failure) {
      String place =
          " script: %s, on %s:%s.".formatted(script.name(), failure.source(), failure.line());
      throw Tagged.toException(failure.value(), "", place);
    }
    results.write(result, redis.speaksResp3(), reply);
  }

  private @Nullable Object runFunction(Script function, LuaTable keys, LuaTable arguments)
      throws ScriptFailure {
    lua.setGlobals(Objects.requireNonNull(functionGlobals));
    return lua.run(function.function(), keys, arguments);
  }

  private @Nullable Object runScript(Script script, LuaTable keys, LuaTable arguments)
      throws ScriptFailure {
    if (scriptGlobals == null) {
      scriptGlobals = newGlobals(redis.tableForScripts());
    }
    LuaTable globals = scriptGlobals;
    lua.setGlobals(globals);
    try {
      pass(globals, keys, arguments);
      return lua.run(script.function());
    } finally {
      pass(globals, null, null);
    }
  }

  private static void pass(
      LuaTable globals, @Nullable LuaTable keys, @Nullable LuaTable arguments) {
    globals.setReadOnly(false);
    try {
      globals.set(KEYS, keys);
      globals.set(ARGV, arguments);
    } finally {
      globals.setReadOnly(true);
    }
  }

  private LuaTable tableOf(Request request, int from, int to) {
    var table = new LuaTable(meter, to - from);
    for (int i = from; i < to; i++) {
      table.setAt(i - from + 1, ReplyBuilder.copyOf(request.argument(i), meter));
    }
    return table;
  }

  void renewScriptGlobals() {
    scriptGlobals = null;
  }

  /** A table that counts as the scripts' memory until it is released. It starts with a source. */
  LuaTable retain(Bytes source) {
    try {
      var roots = new LuaTable(meter, 1);
      roots.setAt(1, ReplyBuilder.copyOf(source, meter));
      // A table keeps a removed key for a while, so the key must hold nothing.
      var handle = new LuaTable(meter);
      roots.set(HANDLE, handle);
      lua.retained().set(handle, roots);
      return roots;
    } catch (LuaError noRoom) {
      throw ScriptException.of(noRoom.getMessage());
    }
  }

  void release(LuaTable roots) {
    lua.retained().set(roots.get(HANDLE), null);
  }

  /** Runs a library's source, and returns the functions that it has registered. */
  List<Script> register(Closure code, LuaTable roots) {
    if (loadingGlobals == null) {
      // This gives strings their methods, so that a source means the same after a restart.
      functionGlobals = newGlobals(redis.tableForFunctions());
      LuaTable table = redis.tableForLoading(this::registerFunction);
      table.setMetatable(guard());
      loadingGlobals = sealed(new LuaTable(meter), table);
    }
    lua.setGlobals(loadingGlobals);
    var gathered = new Registration(roots);
    registration = gathered;
    try {
      lua.run(code);
      return gathered.functions();
    } catch (ScriptFailure failure) {
      throw Tagged.toException(failure.value(), "ERR Error registering functions: ", "");
    } finally {
      registration = null;
    }
  }

  private void registerFunction(Arguments args) {
    if (registration == null) {
      throw ScriptException.of(
          "redis.register_function can only be called on FUNCTION LOAD command");
    }
    registration.register(args);
  }

  private LuaTable newGlobals(LuaTable redisTable) {
    var globals = new LuaTable(meter);
    lua.setGlobals(globals);
    Libraries.install(lua, () -> (time.nanos() - startNanos) / 1e9);
    Builtin.define(globals, "pcall", Sandbox::pcall);
    return sealed(globals, redisTable);
  }

  private LuaTable sealed(LuaTable globals, LuaTable redisTable) {
    globals.setField("redis", redisTable);
    globals.setField("server", redisTable);
    globals.setMetatable(guard());
    globals.freeze();
    return globals;
  }

  /** A metatable that makes it an error to read a name which is not there. */
  private LuaTable guard() {
    var metatable = new LuaTable(meter);
    Builtin.define(
        metatable,
        "__index",
        args -> {
          LuaString name = LuaValues.toText(args.get(2));
          throw LuaError.of(
              name == null
                  ? "The name of a global variable must be a string or number"
                  : "Script attempted to access nonexistent global variable '" + name + "'");
        });
    return metatable;
  }

  /** Scripts expect {@code pcall} to give them a command's error as a string. */
  private static void pcall(Arguments args) {
    args.any(1);
    if (!args.lua().callProtected(args, args.count() - 1, null)
        && args.result(2) instanceof LuaTable error
        && error.getField(Tagged.ERROR) instanceof LuaString message) {
      args.setResult(2, message);
    }
  }
}
