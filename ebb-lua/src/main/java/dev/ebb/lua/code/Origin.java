package dev.ebb.lua.code;

import dev.ebb.lua.value.LuaString;

/**
 * Where an instruction's operand came from, for error messages.
 *
 * @param pc the instruction's position
 * @param operand which of its operands, from 0
 * @param kind global, local, upvalue, field or method
 */
public record Origin(int pc, int operand, String kind, LuaString name) {}
