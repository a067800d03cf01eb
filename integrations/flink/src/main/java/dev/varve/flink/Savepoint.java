package dev.varve.flink;

import static java.util.Objects.requireNonNull;

import dev.varve.Cursor;
import dev.varve.Range;
import dev.varve.Snapshot;
import dev.varve.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.FullSnapshotResources;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyValueStateIterator;
import org.apache.flink.runtime.state.StateSnapshotTransformer.StateSnapshotTransformFactory;
import org.apache.flink.runtime.state.StreamCompressionDecorator;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot;
import org.jspecify.annotations.Nullable;

/** A snapshot of all states, from which Flink writes a canonical savepoint on another thread. */
final class Savepoint<K> implements FullSnapshotResources<K> {
  private final KeyLayout<K> layout;
  private final KeyGroupRange groups;
  private final StreamCompressionDecorator compression;
  private final List<StateTable> tables;
  private final List<StateMetaInfoSnapshot> infos;
  private final List<SavepointFilter> filters;
  private final Snapshot snapshot;

  Savepoint(
      Store store,
      StateTables<K> states,
      Map<String, StateSnapshotTransformFactory<?>> transforms,
      KeyGroupRange groups,
      StreamCompressionDecorator compression) {
    this.groups = groups;
    this.compression = compression;
    layout = states.layout.duplicate();
    tables = List.copyOf(states.all());
    infos = tables.stream().map(table -> table.info().snapshot()).toList();
    filters =
        tables.stream()
            .map(it -> SavepointFilter.of(it, transforms.get(it.info().getName())))
            .toList();
    snapshot = store.snapshot();
  }

  @Override
  public List<StateMetaInfoSnapshot> getMetaInfoSnapshots() {
    return infos;
  }

  @Override
  public KeyValueStateIterator createKVStateIterator() throws IOException {
    return new Rows();
  }

  @Override
  public KeyGroupRange getKeyGroupRange() {
    return groups;
  }

  @Override
  public TypeSerializer<K> getKeySerializer() {
    return layout.keys();
  }

  @Override
  public StreamCompressionDecorator getStreamCompressionDecorator() {
    return compression;
  }

  @Override
  public void release() {
    snapshot.close();
  }

  /** The rows of one state. */
  private final class Source {
    private final int id;
    private final Cursor cursor;
    private byte[] key = {};
    private byte[] value = {};
    private int group;

    Source(int id) {
      this.id = id;
      cursor = snapshot.view(tables.get(id).rows).cursor(Range.all());
    }

    boolean advance() throws IOException {
      while (cursor.next()) {
        byte[] whole = tables.get(id).wholeKey(cursor.key(), snapshot::view);
        byte[] kept = whole == null ? null : filters.get(id).apply(cursor.value());
        if (whole != null && kept != null) {
          key = whole;
          value = kept;
          group = layout.groupOf(whole);
          return true;
        }
      }
      return false;
    }
  }

  /** All rows by key group, and within one by state. */
  private final class Rows implements KeyValueStateIterator {
    private final List<Source> opened = new ArrayList<>();
    private final PriorityQueue<Source> waiting =
        new PriorityQueue<>(
            Comparator.<Source>comparingInt(it -> it.group).thenComparingInt(it -> it.id));
    private @Nullable Source current;
    private boolean isNewGroup = true;
    private boolean isNewState = true;

    Rows() throws IOException {
      try {
        for (int id = 0; id < tables.size(); id++) {
          opened.add(new Source(id));
          if (opened.getLast().advance()) {
            waiting.add(opened.getLast());
          }
        }
      } catch (IOException | RuntimeException e) {
        close();
        throw e;
      }
      current = waiting.poll();
    }

    @Override
    public void next() throws IOException {
      Source last = requireNonNull(current);
      int group = last.group;
      boolean hasMore = last.advance();
      if (!hasMore || last.group != group) {
        if (hasMore) {
          waiting.add(last);
        }
        current = waiting.poll();
      }
      isNewGroup = current != null && current.group != group;
      isNewState = current != null && current.id != last.id;
    }

    @Override
    public int keyGroup() {
      return requireNonNull(current).group;
    }

    @Override
    public byte[] key() {
      return requireNonNull(current).key;
    }

    @Override
    public byte[] value() {
      return requireNonNull(current).value;
    }

    @Override
    public int kvStateId() {
      return requireNonNull(current).id;
    }

    @Override
    public boolean isNewKeyValueState() {
      return isNewState;
    }

    @Override
    public boolean isNewKeyGroup() {
      return isNewGroup;
    }

    @Override
    public boolean isValid() {
      return current != null;
    }

    @Override
    public void close() {
      opened.forEach(source -> source.cursor.close());
    }
  }
}
