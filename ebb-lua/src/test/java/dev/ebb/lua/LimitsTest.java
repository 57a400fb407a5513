package dev.ebb.lua;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.lua.vm.Halt;
import dev.ebb.lua.vm.ScriptFailure;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A runaway script fails by itself, and leaves the runtime fit for the next. */
class LimitsTest {
  private int pollsLeft = Integer.MAX_VALUE;
  private final Sandbox sandbox = new Sandbox(this::poll);

  private void poll() {
    if (--pollsLeft == 0) {
      throw new Halt("halted");
    }
  }

  private void assertFails(String chunk, String message) throws ScriptFailure {
    assertThatThrownBy(() -> sandbox.run(chunk))
        .isInstanceOf(ScriptFailure.class)
        .hasMessageContaining(message);
    assertThat(sandbox.run("return #('x'):rep(1e6) .. ''")).isEqualTo("1000000");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "while true do end",
        "repeat until false",
        "local function f() return f() end f()",
        "while true do pcall(function() while true do end end) end",
        "xpcall(error, function() while true do end end)",
        "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
        "string.find(('a'):rep(200), ('a*'):rep(20) .. 'b')",
        "string.gsub(('a'):rep(1e5), '.-b', '')",
        "string.find(('('):rep(1e6), '%b()')",
        "string.find(('a'):rep(2e6), ('a'):rep(1e6) .. 'b', 1, true)"
      })
  void theHookEndsWhatNeverWould(String chunk) throws ScriptFailure {
    pollsLeft = 200;
    assertFails(chunk, "halted");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "return ('x'):rep(1e8)",
        "local function f(n) if n == 0 then local s = ('x'):rep(1e6) else f(n - 1) end end for i = 900, 10, -10 do f(i) end",
        "local s = ('x'):rep(1e6) .. 'y' s:gsub(('('):rep(20) .. 'x+' .. (')'):rep(20), type)",
        "return ('xx'):rep(2^31 - 1)",
        "local s = 'x' while true do s = s .. s end",
        "local t = {} for i = 1, 1e9 do t[i] = i end",
        "local t = {} for i = 1, 1e9 do t['k' .. i] = true end",
        "local t while true do t = {t} end",
        "local f while true do local g = f f = function() return g end end",
        "local t = {} while true do t[#t + 1] = coroutine.create(function() end) end",
        "local t = {} while true do t[#t + 1] = loadstring('return 1') end",
        "local s = ('x'):rep(1e4) return (s:gsub('.', s))",
        "local t = {} for i = 1, 40 do t = {t, t} end return cjson.encode(t)",
        "local t = {} for i = 1, 15 do t = {t, t, t, t, t} end return cmsgpack.pack(t)",
        "return cjson.decode('[' .. ('{},'):rep(1e6) .. '1]')"
      })
  void memoryIsBounded(String chunk) throws ScriptFailure {
    assertFails(chunk, "not enough memory");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          local function f() return 1 + f() end f()                         | stack overflow
          local function f() string.gsub('a', 'a', f) end f()               | C stack overflow
          local function f() coroutine.wrap(f)() end f()                    | C stack overflow
          assert(loadstring('return ' .. ('('):rep(1e5)))                   | too many syntax levels
          assert(loadstring('\\27Lua'))                                     | unexpected symbol
          """)
  void depthIsBoundedAndOnlyTextIsLoaded(String chunk, String message) throws ScriptFailure {
    assertFails(chunk, message);
  }

  @Test
  void garbageDoesNotCount() throws ScriptFailure {
    assertThat(sandbox.run("for i = 1, 100 do local s = ('x'):rep(1e6) end return 'done'"))
        .isEqualTo("done");
  }
}
