package dev.ebb.lua.library;

import dev.ebb.lua.value.LuaTable;
import dev.ebb.lua.value.Meter;
import dev.ebb.lua.vm.Arguments;
import dev.ebb.lua.vm.Builtin;
import dev.ebb.lua.vm.Closure;
import dev.ebb.lua.vm.Coroutine;
import java.util.Locale;

/** The {@code coroutine} table. */
final class CoroutineLibrary {
  private CoroutineLibrary() {}

  static LuaTable create(Meter meter) {
    var library = new LuaTable(meter);
    Builtin.define(library, "create", args -> args.push(newCoroutine(args)));
    Builtin.define(library, "resume", CoroutineLibrary::resume);
    Builtin.define(library, "wrap", CoroutineLibrary::wrap);
    Builtin.define(library, "yield", args -> args.lua().suspend());
    Builtin.define(library, "running", args -> args.push(args.lua().runningCoroutine()));
    Builtin.define(
        library,
        "status",
        args -> args.pushText(coroutine(args).status().name().toLowerCase(Locale.ROOT)));
    return library;
  }

  private static Coroutine newCoroutine(Arguments args) {
    if (args.get(1) instanceof Closure body) {
      return args.lua().newCoroutine(body);
    }
    throw args.error(1, "Lua function expected");
  }

  private static Coroutine coroutine(Arguments args) {
    if (args.get(1) instanceof Coroutine coroutine) {
      return coroutine;
    }
    throw args.error(1, "coroutine expected");
  }

  private static void resume(Arguments args) {
    Coroutine coroutine = coroutine(args);
    args.push(true);
    args.setResult(1, args.lua().resume(coroutine, args, 2));
  }

  private static void wrap(Arguments args) {
    Coroutine coroutine = newCoroutine(args);
    Builtin.Body resume =
        call -> {
          if (!call.lua().resume(coroutine, call, 1)) {
            throw BaseLibrary.placed(call, call.result(1), 1);
          }
        };
    args.push(new Builtin(resume, coroutine));
  }
}
