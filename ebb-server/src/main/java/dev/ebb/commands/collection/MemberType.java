package dev.ebb.commands.collection;

import dev.ebb.resp.ReplyWriter;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.type.Members;
import dev.ebb.store.type.ValueType;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A type with distinct elements, as {@link MemberScan} and {@link RandomMembers} see it.
 *
 * @param members the accessor, such as {@code Entry::hash}
 * @param detail writes the value or score at the cursor, if the type has one
 */
public record MemberType<M extends Members>(
    ValueType type, Function<Entry, M> members, @Nullable BiConsumer<M, ReplyWriter> detail) {}
