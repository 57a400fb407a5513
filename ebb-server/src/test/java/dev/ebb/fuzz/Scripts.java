package dev.ebb.fuzz;

import dev.ebb.lua.library.Libraries;
import dev.ebb.lua.value.LuaString;
import dev.ebb.lua.vm.Lua;
import dev.ebb.lua.vm.ScriptFailure;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Lua source, or the arguments of a fixed chunk. Anything may fail, but only as a Lua error. */
record Scripts(String chunk, List<byte[]> seeds) implements Target {
  private static final long MEMORY_BYTES = 4 << 20;
  private static final int MAX_POLLS = 5;

  private static final class OutOfTime extends RuntimeException {}

  static Scripts sources() {
    return new Scripts(
        "local f = loadstring(ALL) if f then return f() end",
        Target.latin1(
            "local function f(n, ...) if n < 2 then return n, ... end return f(n - 1) + select('#', ...) end return f(9, 1)",
            "local t = {1, 2.5e3, 0x1F, x = [[a]], ['y'] = \"\\65\\n\"} for k, v in pairs(t) do t[k] = v .. '' end return #t",
            "local n = 0 repeat n = n + 1 for i = 9, 1, -2 do if i % 3 == 0 or not n then break end end until n >= 3 --[==[ x ]==]",
            "local m = setmetatable({}, {__index = function(_, k) return k end, __call = print}) while m.x ~= 'x' do m:y() end",
            "local c = coroutine.wrap(function(a) error({coroutine.yield(-a ^ 2)}) end) c(1) return pcall(c)",
            "local t = {3, 1, 2} table.sort(t, function(a, b) return a > b end) return ('%5.2f %q'):format(unpack(t)):rep(2)",
            "return cjson.encode(cmsgpack.unpack(cmsgpack.pack(cjson.decode('{\"a\":[1,null,\"\\\\u00e9\"]}')))), bit.tohex(7)"));
  }

  static Scripts patterns() {
    return new Scripts(
        """
        pcall(string.find, B, A, 2) pcall(string.match, B, A) pcall(string.gsub, B, A, C)
        for _ in string.gmatch(B, A) do end""",
        Target.latin1(
            "(%w+)=([^,]*)\na=1,b=2\n%2%1",
            "^%s*(.-)%s*$\n  x \n%0", "%b()()%f[%a](a?)%2\n(x)aa\n%%"));
  }

  static Scripts structs() {
    return new Scripts(
        "pcall(struct.size, A) pcall(struct.unpack, A, B, tonumber(C)) return struct.pack(A, C, C, B, B, C)",
        Target.latin1(
            ">bHi3sc2\n\1\2\3\4\5\6ab\0cd\n1",
            "<!4Bxdl\n0123456789abcdefghijklmnop\n2",
            "I2c0f\n\2\0abcdef\n-7"));
  }

  /** The chunk finds the input in ALL, and its first three lines in A, B and C. */
  @Override
  public void feed(byte[] input) {
    AtomicInteger polls = new AtomicInteger();
    Lua lua =
        new Lua(
            MEMORY_BYTES,
            () -> {
              if (polls.incrementAndGet() > MAX_POLLS) {
                throw new OutOfTime();
              }
            });
    Libraries.install(lua, () -> 0);
    String[] lines = (Target.textOf(input) + "\n\n").split("\n", -1);
    lua.globals().setField("ALL", LuaString.of(Target.textOf(input)));
    for (int i = 0; i < 3; i++) {
      lua.globals().setField("ABC".substring(i, i + 1), LuaString.of(lines[i]));
    }
    try {
      lua.run(lua.load(LuaString.of(chunk).bytes(), LuaString.of("=fuzz")));
    } catch (ScriptFailure | OutOfTime refused) {
      // Both are answered with an error.
    }
  }
}
