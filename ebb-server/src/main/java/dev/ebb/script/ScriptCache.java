package dev.ebb.script;

import dev.ebb.lua.value.LuaString;
import dev.ebb.lua.vm.Closure;
import dev.ebb.stats.Counter;
import dev.ebb.stats.Statistics;
import dev.ebb.store.bytes.Bytes;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Compiled scripts by their digest. The one that was used longest ago makes room. */
public final class ScriptCache {
  public static final int DIGEST_LENGTH = Digest.HEX_LENGTH;

  /** As in Redis, for the scripts that only EVAL has brought. */
  private static final int MAX_EVALUATED = 500;

  private static final int OVERHEAD_BYTES = 320;
  private static final LuaString CHUNK_NAME = LuaString.of("@user_script");

  private record Cached(Script script, long bytes) {}

  private final Map<Digest, Cached> evaluated = new LinkedHashMap<>(16, 0.75f, true);
  private final Map<Digest, Cached> loaded = new LinkedHashMap<>(16, 0.75f, true);
  private final Supplier<Sandbox> sandbox;
  private final Statistics statistics;
  private final long maxBytes;
  private long bytes;

  ScriptCache(Supplier<Sandbox> sandbox, Statistics statistics, long maxBytes) {
    this.sandbox = sandbox;
    this.statistics = statistics;
    this.maxBytes = maxBytes;
  }

  /** Whether a script could write, as far as its text tells. */
  public static boolean mayWrite(Bytes source) {
    try {
      return !Shebang.flagsOfScript(source).contains(ScriptFlag.NO_WRITES);
    } catch (ScriptException malformed) {
      return true;
    }
  }

  public @Nullable Script find(Bytes hexDigest) {
    Digest digest = Digest.parse(hexDigest);
    Cached cached = digest == null ? null : lookUp(digest);
    return cached == null ? null : cached.script;
  }

  private @Nullable Cached lookUp(Digest digest) {
    Cached cached = loaded.get(digest);
    return cached != null ? cached : evaluated.get(digest);
  }

  /** For EVAL. A script that is too large for the cache still runs. */
  public Script compiled(Bytes source) {
    Digest digest = sandbox.get().digestOf(source);
    Cached cached = lookUp(digest);
    if (cached == null) {
      cached = compile(digest, source);
      if (cached.bytes <= maxBytes) {
        if (evaluated.size() == MAX_EVALUATED) {
          evictFrom(evaluated);
        }
        add(evaluated, digest, cached);
      }
    }
    return cached.script;
  }

  /** For SCRIPT LOAD. Such a script outlasts all that EVAL has brought. */
  public Script load(Bytes source) {
    Digest digest = sandbox.get().digestOf(source);
    Cached cached = lookUp(digest);
    if (cached == null) {
      cached = compile(digest, source);
      if (cached.bytes > maxBytes) {
        throw new ScriptException("OOM the script cache holds at most " + maxBytes + " bytes");
      }
      add(loaded, digest, cached);
    } else if (evaluated.remove(digest) != null) {
      loaded.put(digest, cached);
    }
    return cached.script;
  }

  private Cached compile(Digest digest, Bytes source) {
    Set<ScriptFlag> flags = Shebang.flagsOfScript(source);
    Closure code =
        sandbox.get().compile(source, CHUNK_NAME, "Error compiling script (new function): ");
    Script.Kind kind = Shebang.starts(source) ? Script.Kind.SHEBANG : Script.Kind.PLAIN;
    return new Cached(
        new Script(kind, digest.hex(), code, flags, null), OVERHEAD_BYTES + code.codeBytes());
  }

  private void add(Map<Digest, Cached> scripts, Digest digest, Cached cached) {
    while (bytes + cached.bytes > maxBytes) {
      evictFrom(evaluated.isEmpty() ? loaded : evaluated);
    }
    scripts.put(digest, cached);
    bytes += cached.bytes;
  }

  private void evictFrom(Map<Digest, Cached> scripts) {
    Iterator<Cached> oldest = scripts.values().iterator();
    bytes -= oldest.next().bytes;
    oldest.remove();
    statistics.count(Counter.EVICTED_SCRIPTS);
  }

  /** Also takes back what scripts have set in the libraries, such as cjson's options. */
  public void clear() {
    if (size() > 0) {
      sandbox.get().renewScriptGlobals();
    }
    evaluated.clear();
    loaded.clear();
    bytes = 0;
  }

  public int size() {
    return evaluated.size() + loaded.size();
  }

  /** About what the scripts take on the heap. */
  public long bytes() {
    return bytes;
  }
}
