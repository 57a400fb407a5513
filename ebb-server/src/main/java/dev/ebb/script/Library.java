package dev.ebb.script;

import dev.ebb.store.bytes.Bytes;
import java.util.List;

/**
 * The functions that one source has registered.
 *
 * @param codeBytes about what the source and its compiled form take on the heap
 */
public record Library(String name, Bytes source, List<Script> functions, long codeBytes) {}
