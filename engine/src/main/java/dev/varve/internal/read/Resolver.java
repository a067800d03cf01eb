package dev.varve.internal.read;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.HeapEntry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.Operands;
import dev.varve.internal.state.Fold;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.table.RowFinder;
import org.jspecify.annotations.Nullable;

/** Turns the versions of a key that a reader can see, newest first, into its row. Reusable. */
final class Resolver implements KeySearch.Visitor {
  private final ReadContext context;
  private final int maxValueBytes;

  /** The last that was begun. Those of a transaction come before those of the store. */
  private @Nullable Pile pile;

  private long now;
  private long earliestExpiry;
  private long latestExpired;

  Resolver(ReadContext context, int maxValueBytes) {
    this.context = context;
    this.maxValueBytes = maxValueBytes;
  }

  /** Sets the time for the keys that follow. */
  void setTime(long millis) {
    now = millis;
  }

  void beginKey() {
    pile = null;
    earliestExpiry = Expiry.NEVER;
    latestExpired = Long.MIN_VALUE;
  }

  @Override
  public boolean absorb(long history, Key key, Entry operand) {
    if (pile == null || pile.history != history) {
      pile = new Pile(context, history, now, maxValueBytes, pile);
    }
    return pile.add(key, operand);
  }

  /**
   * The row, or null if the key is absent.
   *
   * @param last the entry at which the search has ended, if it has at one
   */
  @Nullable Entry resolve(
      ReadView view,
      LiveKeyspace keyspace,
      @Nullable Workspace workspace,
      Key key,
      @Nullable Entry last) {
    Entry base = last != null && last.kind() == Kind.PUT && isLive(last) ? last : null;
    return pile == null ? base : merge(pile, view, keyspace, workspace, key, base);
  }

  /** When the first of the entries expires that made the last result, even an absent one. */
  long earliestExpiry() {
    return earliestExpiry;
  }

  /** The latest expiry of the entries that the last result left out; the least long for none. */
  long latestExpired() {
    return latestExpired;
  }

  private @Nullable Entry merge(
      Pile oldest,
      ReadView view,
      LiveKeyspace keyspace,
      @Nullable Workspace workspace,
      Key key,
      @Nullable Entry base) {
    pile = null;
    for (Pile next = oldest; next != null; next = next.newer) {
      // Known even if the merge fails, since a transaction may act on that.
      earliestExpiry = Math.min(earliestExpiry, next.earliestExpiry());
    }
    Fold fold = oldest.beneath(keyspace, key, base, latestExpired);
    for (Pile next = oldest; next != null; next = next.newer) {
      boolean isStored = next.history == view.historyOf(keyspace);
      Operands.Source source =
          (ceiling, visitor) -> {
            KeySearch.Visitor live = (_, _, it) -> it.expiresAt() <= now || visitor.test(it);
            var _ =
                isStored
                    ? new KeySearch(
                            new RowFinder(
                                context.tables(),
                                null,
                                context.tables().counters().filterRejections.common))
                        .inStore(view, keyspace, key, ceiling, live)
                    : KeySearch.inWorkspace(requireNonNull(workspace), key, ceiling, live);
          };
      fold = next.foldInto(fold, keyspace, key, source);
    }
    latestExpired = fold.latestExpired();
    byte[] value = fold.value();
    return value == null ? null : new HeapEntry(0, Kind.PUT, fold.expiresAt(), value);
  }

  private boolean isLive(Entry entry) {
    if (entry.expiresAt() <= now) {
      latestExpired = Math.max(latestExpired, entry.expiresAt());
      return false;
    }
    earliestExpiry = Math.min(earliestExpiry, entry.expiresAt());
    return true;
  }
}
