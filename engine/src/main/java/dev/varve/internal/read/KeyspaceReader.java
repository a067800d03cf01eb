package dev.varve.internal.read;

import static java.util.Objects.requireNonNull;

import dev.varve.error.ValueTooLargeException;
import dev.varve.internal.entry.ByteForm;
import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.memtable.EntryTree;
import dev.varve.internal.memtable.Memtable;
import dev.varve.internal.scheduler.Headroom;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.ReadPoint;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.state.ReaderSlots;
import dev.varve.internal.state.Views;
import dev.varve.internal.table.TableRun;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads one keyspace: as it is at each call, as of a snapshot, or as a transaction sees it. */
public final class KeyspaceReader {
  /** Makes the caller's form of a row. */
  public interface RowFactory<R> {
    R make(byte[] value, long expiresAt);
  }

  private static final int ABSENT = -1;

  private final ReadContext context;
  private final Views views;
  private final Lookups lookups;
  private final LiveKeyspace keyspace;
  private final @Nullable ReadPoint point;
  private final @Nullable Workspace workspace;

  public KeyspaceReader(ReadContext context, Lookups lookups, LiveKeyspace keyspace) {
    this(context, lookups, keyspace, null, null);
  }

  private KeyspaceReader(
      ReadContext context,
      Lookups lookups,
      LiveKeyspace keyspace,
      @Nullable ReadPoint point,
      @Nullable Workspace workspace) {
    this.context = context;
    this.views = context.views();
    this.lookups = lookups;
    this.keyspace = keyspace;
    this.point = point;
    this.workspace = workspace;
  }

  /** The same keyspace as of a point, beneath a transaction's own writes if there are any. */
  public KeyspaceReader at(ReadPoint newPoint, @Nullable Workspace newWorkspace) {
    return new KeyspaceReader(context, lookups, keyspace, newPoint, newWorkspace);
  }

  public byte @Nullable [] get(byte[] key) {
    ReaderSlots.Slot slot = enter(1);
    try {
      Lookup lookup = begin(slot);
      Entry row = find(lookup, lookup.begin(keyspace, point), key);
      byte[] value = row == null ? null : lookup.destination.copy(row);
      exit(slot, lookup, 1);
      return value;
    } catch (Throwable e) {
      slot.view = ReaderSlots.FREE;
      throw e;
    }
  }

  public <R> @Nullable R row(byte[] key, RowFactory<R> factory) {
    ReaderSlots.Slot slot = enter(1);
    try {
      Lookup lookup = begin(slot);
      Entry row = find(lookup, lookup.begin(keyspace, point), key);
      R made = row == null ? null : factory.make(lookup.destination.copy(row), row.expiresAt());
      exit(slot, lookup, 1);
      return made;
    } catch (Throwable e) {
      slot.view = ReaderSlots.FREE;
      throw e;
    }
  }

  public int get(byte[] key, byte[] into) {
    ReaderSlots.Slot slot = enter(1);
    try {
      Lookup lookup = begin(slot);
      Entry row = find(lookup, lookup.begin(keyspace, point), key);
      int length = row == null ? ABSENT : lookup.destination.copy(row, into);
      exit(slot, lookup, 1);
      return length;
    } catch (Throwable e) {
      slot.view = ReaderSlots.FREE;
      throw e;
    }
  }

  public int get(MemorySegment key, MemorySegment into) {
    Limits.checkKey(key.byteSize());
    ReaderSlots.Slot slot = enter(1);
    try {
      Lookup lookup = begin(slot);
      lookup.key.set(ByteForm.SEGMENT, key);
      Entry row = lookup.find(lookup.begin(keyspace, point), keyspace, workspace);
      int length = row == null ? ABSENT : lookup.destination.copy(row, into);
      exit(slot, lookup, 1);
      return length;
    } catch (Throwable e) {
      slot.view = ReaderSlots.FREE;
      throw e;
    }
  }

  public boolean contains(byte[] key) {
    ReaderSlots.Slot slot = enter(1);
    try {
      Lookup lookup = begin(slot);
      boolean present;
      try {
        present = find(lookup, lookup.begin(keyspace, point), key) != null;
      } catch (ValueTooLargeException onlyItsValueFails) {
        present = true;
      }
      exit(slot, lookup, 1);
      return present;
    } catch (Throwable e) {
      slot.view = ReaderSlots.FREE;
      throw e;
    }
  }

  public List<byte @Nullable []> getAll(byte[][] keys) {
    List<byte @Nullable []> values = new ArrayList<>(keys.length);
    ReaderSlots.Slot slot = enter(keys.length);
    try {
      checkLive();
      Lookup lookup = begin(slot);
      ReadView view = lookup.begin(keyspace, point);
      try (BatchLookahead batch = lookup.lookahead.open(keys, view, keyspace)) {
        for (int i = 0; i < keys.length; i++) {
          Entry row = find(lookup, view, batch.moveTo(i));
          values.add(row == null ? null : lookup.destination.copy(row));
        }
      }
      exit(slot, lookup, keys.length);
      return values;
    } catch (Throwable e) {
      slot.view = ReaderSlots.FREE;
      throw e;
    }
  }

  public int getAll(byte[][] keys, byte[][] into, int[] lengths) {
    ReaderSlots.Slot slot = enter(keys.length);
    try {
      checkLive();
      Lookup lookup = begin(slot);
      ReadView view = lookup.begin(keyspace, point);
      int found = 0;
      try (BatchLookahead batch = lookup.lookahead.open(keys, view, keyspace)) {
        for (int i = 0; i < keys.length; i++) {
          byte[] buffer = requireNonNull(into[i], "into");
          Entry row = find(lookup, view, batch.moveTo(i));
          lengths[i] = row == null ? ABSENT : lookup.destination.copy(row, buffer);
          found += row == null ? 0 : 1;
        }
      }
      exit(slot, lookup, keys.length);
      return found;
    } catch (Throwable e) {
      slot.view = ReaderSlots.FREE;
      throw e;
    }
  }

  public RangeCursor cursor(KeyRange range) {
    Headroom.require();
    views.shareCarrier(1);
    context.lifecycle().checkOpen();
    checkLive();
    ReadPoint own = point != null ? point.share("cursor") : context.snapshots().now("cursor");
    return new RangeCursor(new Scan(context, keyspace, range, own, workspace), lookups);
  }

  /** About how many bytes a range takes in tables and memtables. */
  public long estimateBytes(KeyRange range) {
    context.lifecycle().checkOpen();
    return views.read(view -> {
      long bytes = 0;
      for (TableRun run : view.tables().runs(keyspace)) {
        bytes += run.estimateBytes(range);
      }
      for (Memtable memtable : view.memtables()) {
        EntryTree tree = memtable.tree(keyspace.id());
        bytes += tree == null ? 0 : tree.estimateBytes(range);
      }
      return bytes;
    });
  }

  public long estimateRows() {
    context.lifecycle().checkOpen();
    return views.read(view -> {
      // A tombstone counts twice: it is not a row itself, and it hides one.
      long rows = 0;
      for (TableRun run : view.tables().runs(keyspace)) {
        rows += run.totals().entries() - 2 * run.totals().deletes();
      }
      for (Memtable memtable : view.memtables()) {
        EntryTree tree = memtable.tree(keyspace.id());
        rows += tree == null ? 0 : tree.entries() - 2 * tree.deletes();
      }
      return Math.max(0, rows);
    });
  }

  /** Checks the lifecycle itself, since the views stay open until the end of the store's close. */
  private ReaderSlots.Slot enter(int keys) {
    views.shareCarrier(keys);
    context.lifecycle().checkOpen();
    return views.enter();
  }

  private Lookup begin(ReaderSlots.Slot slot) {
    Lookup lookup = lookups.of(slot);
    lookup.gets.begin();
    return lookup;
  }

  /** If it throws, the slot is still the caller's. */
  private void exit(ReaderSlots.Slot slot, Lookup lookup, int keys) {
    keyspace.counters.gets.add(keys);
    lookup.gets.end(keyspace);
    views.exit(slot);
  }

  private void checkLive() {
    if (point != null) {
      point.checkLive(keyspace);
    } else {
      keyspace.checkLive();
    }
  }

  private @Nullable Entry find(Lookup lookup, ReadView view, byte[] key) {
    Limits.checkKey(key.length);
    lookup.key.set(key, 0, key.length);
    return lookup.find(view, keyspace, workspace);
  }
}
