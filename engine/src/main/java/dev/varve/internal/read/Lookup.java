package dev.varve.internal.read;

import dev.varve.internal.entry.Destination;
import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.ReadPoint;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.state.StoreTime;
import dev.varve.internal.state.Views;
import dev.varve.internal.stats.Tally;
import dev.varve.internal.table.RowFinder;
import org.jspecify.annotations.Nullable;

/** The search for one key at a time, with all the objects it needs, for one call at a time. */
final class Lookup {

  final Key key = new Key();
  final Destination destination = new Destination();
  final BatchLookahead lookahead;
  final SeekPrelude seekPrelude;
  final ReadTimer gets;
  final ReadTimer seeks;

  private final Views views;
  private final StoreTime time;
  private final Resolver resolver;
  private final KeySearch search;
  private long sequence;

  /** The lookup of a reader slot. */
  Lookup(ReadContext context) {
    this(context, Limits.MAX_MERGED_BYTES, context.tables().counters().filterRejections.newShare());
  }

  /** One that gives up on a merged value above a length. */
  Lookup(ReadContext context, int maxValueBytes) {
    this(context, maxValueBytes, context.tables().counters().filterRejections.common);
  }

  private Lookup(ReadContext context, int maxValueBytes, Tally.Share rejections) {
    views = context.views();
    time = context.time();
    lookahead = new BatchLookahead(context);
    seekPrelude = new SeekPrelude(context, lookahead);
    gets = new ReadTimer(context, context.tables().counters().getLatency, "get");
    seeks = new ReadTimer(context, context.tables().counters().seekLatency, "seek");
    resolver = new Resolver(context, maxValueBytes);
    search = new KeySearch(new RowFinder(context.tables(), lookahead.prefetch, rejections));
  }

  /** Fixes the point in time for the searches of one call, and returns the view to search. */
  ReadView begin(LiveKeyspace keyspace, @Nullable ReadPoint point) {
    ReadView view = views.current();
    if (point != null) {
      point.checkOpen();
      sequence = point.sequence();
      resolver.setTime(point.time());
      return point.viewOr(view);
    }
    sequence = view.sequence();
    resolver.setTime(Long.MIN_VALUE);
    return keyspace.mayExpire() ? beginWithTime() : view;
  }

  /**
   * Reads the time and the sequence number consistently. If the time were read later, a row that
   * was renewed in time could seem expired. If it were read before the view, compaction could
   * already have dropped a row that has not yet expired by it.
   */
  private ReadView beginWithTime() {
    while (true) {
      ReadView view = views.current();
      resolver.setTime(time.now());
      sequence = view.sequence();
      if (views.current().number() == view.number()) {
        return view;
      }
    }
  }

  /** Returns the row of {@link #key}, readable until the next search, or null. */
  @Nullable Entry find(ReadView view, LiveKeyspace keyspace, @Nullable Workspace workspace) {
    resolver.beginKey();
    Entry last = null;
    if (workspace != null) {
      keyspace.checkLive();
      last = KeySearch.inWorkspace(workspace, key, workspace.mark(), resolver);
      if (last == null) {
        workspace.noteRead(key);
      }
    }
    last = last != null ? last : search.inStore(view, keyspace, key, sequence, resolver);
    try {
      return resolver.resolve(view, keyspace, workspace, key, last);
    } finally {
      // Even a value that is too large says that the key has a row.
      if (resolver.latestExpired() != Long.MIN_VALUE) {
        time.witness(resolver.latestExpired());
      }
      if (workspace != null) {
        workspace.noteExpiries(resolver);
      }
    }
  }
}
