package dev.varve.internal.read;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.entry.EntryCursor;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.state.ReadPoint;
import dev.varve.internal.state.ReadView;
import dev.varve.internal.state.StoreState;
import dev.varve.internal.state.Views;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads one keyspace, as it is at each call or as of a snapshot. Thread-safe. */
public final class KeyspaceReader {
  private static final int ABSENT = -1;

  private final StoreState state;
  private final Views views;
  private final Lookups lookups;
  private final int keyspace;
  private final @Nullable ReadPoint snapshot;

  public KeyspaceReader(
      StoreState state, Lookups lookups, int keyspace, @Nullable ReadPoint snapshot) {
    this.state = state;
    this.views = state.views();
    this.lookups = lookups;
    this.keyspace = keyspace;
    this.snapshot = snapshot;
  }

  /** The same keyspace as of a snapshot. */
  public KeyspaceReader at(ReadPoint point) {
    return new KeyspaceReader(state, lookups, keyspace, point);
  }

  public byte @Nullable [] get(byte[] key) {
    int slot = views.enter();
    try {
      Lookup lookup = lookups.of(slot);
      EntryCursor entry = find(lookup, key);
      return entry == null ? null : lookup.destination.copy(entry);
    } finally {
      views.exit(slot);
    }
  }

  public int get(byte[] key, byte[] into) {
    int slot = views.enter();
    try {
      Lookup lookup = lookups.of(slot);
      EntryCursor entry = find(lookup, key);
      return entry == null ? ABSENT : lookup.destination.copy(entry, into);
    } finally {
      views.exit(slot);
    }
  }

  public int get(MemorySegment key, MemorySegment into) {
    Limits.checkKey(key.byteSize());
    int slot = views.enter();
    try {
      Lookup lookup = lookups.of(slot);
      lookup.key.set(key);
      ReadView view = views.current();
      EntryCursor entry = lookup.find(view, keyspace, sequenceIn(view));
      return entry == null ? ABSENT : lookup.destination.copy(entry, into);
    } finally {
      views.exit(slot);
    }
  }

  public boolean contains(byte[] key) {
    int slot = views.enter();
    try {
      return find(lookups.of(slot), key) != null;
    } finally {
      views.exit(slot);
    }
  }

  public List<byte @Nullable []> getAll(byte[][] keys) {
    List<byte @Nullable []> values = new ArrayList<>(keys.length);
    int slot = views.enter();
    try {
      Lookup lookup = lookups.of(slot);
      ReadView view = views.current();
      long sequence = sequenceIn(view);
      for (byte[] key : keys) {
        EntryCursor entry = find(lookup, key, view, sequence);
        values.add(entry == null ? null : lookup.destination.copy(entry));
      }
      return values;
    } finally {
      views.exit(slot);
    }
  }

  public int getAll(byte[][] keys, byte[][] into, int[] lengths) {
    int slot = views.enter();
    try {
      Lookup lookup = lookups.of(slot);
      ReadView view = views.current();
      long sequence = sequenceIn(view);
      int found = 0;
      for (int i = 0; i < keys.length; i++) {
        byte[] buffer = requireNonNull(into[i], "into");
        EntryCursor entry = find(lookup, keys[i], view, sequence);
        lengths[i] = entry == null ? ABSENT : lookup.destination.copy(entry, buffer);
        found += entry == null ? 0 : 1;
      }
      return found;
    } finally {
      views.exit(slot);
    }
  }

  public RangeCursor cursor(KeyRange range) {
    state.lifecycle().checkOpen();
    ReadPoint point = snapshot != null ? snapshot.share() : state.snapshots().now();
    return new RangeCursor(state, keyspace, range, point);
  }

  private @Nullable EntryCursor find(Lookup lookup, byte[] key) {
    ReadView view = views.current();
    return find(lookup, key, view, sequenceIn(view));
  }

  private @Nullable EntryCursor find(Lookup lookup, byte[] key, ReadView view, long sequence) {
    Limits.checkKey(key.length);
    lookup.key.set(key, 0, key.length);
    return lookup.find(view, keyspace, sequence);
  }

  private long sequenceIn(ReadView view) {
    if (snapshot == null) {
      return view.sequence();
    }
    snapshot.checkOpen("snapshot");
    return snapshot.sequence();
  }
}
