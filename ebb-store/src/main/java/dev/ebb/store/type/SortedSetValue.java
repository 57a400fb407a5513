package dev.ebb.store.type;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.rows.Row;
import dev.ebb.store.rows.Tree;
import java.util.function.DoubleBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A sorted set. A large one has each member twice: in a tree by score, and in one by hash. Ranks
 * count from 0, and must be in range. No score is NaN, and minus zero is kept as zero.
 *
 * <p>{@link #next} and {@link #previous} go by score after {@link #first} and {@link #seek}, and
 * must not follow {@link #find}.
 */
public final class SortedSetValue extends Members implements Loadable {
  private @Nullable Tree byHash;

  SortedSetValue(ValueSlot slot) {
    super(slot, Kind.PACKED_ZSET, Shapes.ZSET_BY_SCORE, Kind.ZSET);
  }

  /** Starts to fill this value, which is empty. {@code combine} joins two scores of one member. */
  public MemberLoader loader(DoubleBinaryOperator combine) {
    return slot.space.loader().start(this, combine);
  }

  @Override
  Tree byHash() {
    if (byHash == null) {
      byHash = slot.tree(Kind.ZSET, 1);
    }
    return byHash;
  }

  @Override
  public boolean isWellFormed() {
    return super.isWellFormed() && (slot.isPacked() || byHash().size() == size());
  }

  /** A word that has the score's order when it is compared unsigned. */
  static long wordOf(double score) {
    long bits = Double.doubleToRawLongBits(score + 0.0);
    return bits < 0 ? ~bits : bits | Long.MIN_VALUE;
  }

  /** The score at the cursor. */
  public double score() {
    long word = scoreWord();
    return Double.longBitsToDouble(word < 0 ? word & Long.MAX_VALUE : ~word);
  }

  private long scoreWord() {
    return cursor.word(cursor == byHash ? 1 : 0);
  }

  /** The rank of the member at the cursor. */
  public long rank() {
    if (cursor != byHash) {
      return cursor.rank();
    }
    tree().find(row().word(0, scoreWord()).string(0, element()));
    return tree().rank();
  }

  public void seek(long rank) {
    rows().seek(rank);
  }

  /** Moves to the first member of a value that exists whose score is not below this one, if any. */
  public boolean seekAtLeast(double score) {
    return rows().seekAtLeast(row().word(0, wordOf(score)).string(0, Bytes.EMPTY));
  }

  /** Moves back from a member. Returns false if it was the first. */
  public boolean previous() {
    return cursor.previous();
  }

  /** The number of members whose score is below this one, or with {@code orEqual} not above. */
  public long countBelow(double score, boolean orEqual) {
    if (!slot.exists()) {
      return 0;
    }
    rows().find(row().word(0, wordOf(score) + (orEqual ? 1 : 0)).string(0, Bytes.EMPTY));
    return cursor.rank();
  }

  /** Like {@link #countBelow(double, boolean)} by name, if the scores keep the names in order. */
  public long countBelow(Bytes member, boolean orEqual) {
    long low = 0;
    for (long high = size(); low < high; ) {
      long middle = (low + high) >>> 1;
      seek(middle);
      if (Bytes.compare(element(), member) < (orEqual ? 1 : 0)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Adds a member, or changes its score. Returns whether it is new. */
  public boolean put(Bytes member, double score) {
    boolean found = find(member);
    if (found) {
      changeFound(member, score);
    } else {
      addMissed(member, score);
    }
    return !found;
  }

  @Override
  public void merge(Bytes member, double score, DoubleBinaryOperator combine) {
    if (find(member)) {
      changeFound(member, combine.applyAsDouble(score(), score));
    } else {
      addMissed(member, score);
    }
  }

  @Override
  public void loadPacked(MemberLoader members) {
    members.sortByScore();
    packed.appendAll(members.size(), i -> scoredRow(members, (int) i, 0));
  }

  @Override
  public void loadTrees(MemberLoader members) {
    byHash()
        .appendAll(
            members.size(), i -> scoredRow(members, (int) i, 1).word(0, members.hash((int) i)));
    members.sortByScore();
    if (tree().endsBefore(scoredRow(members, 0, 0))) {
      tree().appendAll(members.size(), i -> scoredRow(members, (int) i, 0));
    } else {
      for (int i = 0; i < members.size(); i++) {
        tree().add(scoredRow(members, i, 0));
      }
    }
  }

  private Row scoredRow(MemberLoader members, int place, int scoreWord) {
    return row().word(scoreWord, wordOf(members.score(place))).string(0, members.name(place));
  }

  /** Adds the member that {@link #find} has just missed, with no other collection used since. */
  public void addMissed(Bytes member, double score) {
    if (makeRoom(member.length(), 0, true)) {
      locate(member);
    }
    if (cursor != packed) {
      cursor.insert(missedRow(member).word(1, wordOf(score)));
    }
    rows().add(row().word(0, wordOf(score)).string(0, member));
  }

  /** Changes the score of the member that {@link #find} has just found. */
  public void changeFound(Bytes member, double score) {
    long oldWord = scoreWord();
    if (wordOf(score) == oldWord) {
      return;
    }
    slot.space.rows.require(member.length());
    if (cursor != packed) {
      cursor.setWord(1, wordOf(score));
      rows().find(row().word(0, oldWord).string(0, member));
    }
    if (!cursor.trySetFirstWord(wordOf(score))) {
      cursor.remove();
      cursor.add(row().word(0, wordOf(score)).string(0, member));
    }
  }

  @Override
  public void remove() {
    if (cursor == byHash) {
      tree().find(row().word(0, scoreWord()).string(0, element()));
      tree().remove();
    } else if (cursor != packed) {
      removeByHash();
    }
    cursor.remove();
    deleteIfEmpty();
  }

  public void removeRange(long rank, long count) {
    if (count == rows().size()) {
      slot.delete();
      return;
    }
    cursor.seek(rank);
    for (long i = 0; cursor != packed && i < count; i++) {
      removeByHash();
      cursor.next();
    }
    cursor.removeRange(rank, count);
  }

  private void removeByHash() {
    byHash().find(hashedRow(element()));
    byHash().remove();
  }

  @Override
  void unpackRow() {
    tree().append(packed.copyTo(row()));
    byHash().add(hashedRow(packed.string(0)).word(1, packed.word(0)));
  }
}
