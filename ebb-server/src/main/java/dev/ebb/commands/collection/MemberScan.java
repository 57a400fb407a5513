package dev.ebb.commands.collection;

import dev.ebb.commands.key.Listing;
import dev.ebb.commands.key.ScanOptions;
import dev.ebb.dispatch.Call;
import dev.ebb.resp.ReplyWriter;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.type.Members;
import java.util.function.BiConsumer;

/** SSCAN, HSCAN and ZSCAN. */
public final class MemberScan {
  private MemberScan() {}

  /** Runs {@code key cursor [options]}. As in Redis, an absent key leaves the options unread. */
  public static <M extends Members> void run(Call call, MemberType<M> type) {
    long cursor = ScanOptions.cursorAt(call, 2);
    Entry entry = call.read(1, type.type());
    try (Listing listing = new Listing(call)) {
      long next = 0;
      if (entry.exists()) {
        ScanOptions options = ScanOptions.of(call, type.type());
        BiConsumer<M, ReplyWriter> detail = options.withValues() ? type.detail() : null;
        M members = type.members().apply(entry);
        Runnable list =
            () -> {
              if (options.pattern().test(members.element())) {
                listing.next().bulk(members.element());
                if (detail != null) {
                  detail.accept(members, listing.next());
                }
              }
            };
        next = members.scan(cursor, options.count(), list);
      }
      listing.replyAsPage(next);
    }
  }
}
