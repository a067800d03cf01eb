package dev.varve.flink;

import static java.util.Objects.requireNonNull;

import dev.varve.Cursor;
import dev.varve.Range;
import dev.varve.Snapshot;
import dev.varve.Store;
import dev.varve.flink.KeyLayout.Owner;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** The keys and namespaces that have rows in some states, each once, as they were at its start. */
final class Owners<K, N> extends Spliterators.AbstractSpliterator<Owner<K, N>> {
  private final KeyLayout<K> layout;
  private final PriorityQueue<Source> sources =
      new PriorityQueue<>(Comparator.comparing(it -> it.prefix, Arrays::compareUnsigned));
  private byte @Nullable [] last;

  private Owners(KeyLayout<K> layout) {
    super(Long.MAX_VALUE, Spliterator.ORDERED);
    this.layout = layout;
  }

  /** The stream holds a snapshot until it has ended or is closed. */
  static <K, N> Stream<Owner<K, N>> of(Store store, KeyLayout<K> layout, List<StateTable> tables) {
    Owners<K, N> owners = new Owners<>(layout);
    for (StateTable table : tables) {
      owners.new Source(table, store.snapshot()).advance();
    }
    return StreamSupport.stream(owners, false)
        .onClose(() -> owners.sources.forEach(Owners.Source::close));
  }

  @Override
  public boolean tryAdvance(Consumer<? super Owner<K, N>> action) {
    while (!sources.isEmpty()) {
      Source source = sources.remove();
      Owner<K, N> owner = requireNonNull(source.owner);
      boolean isNew = !Arrays.equals(source.prefix, last);
      last = source.prefix;
      source.advance();
      if (isNew) {
        action.accept(owner);
        return true;
      }
    }
    return false;
  }

  private final class Source {
    private final StateTable table;
    private final Snapshot snapshot;
    private final Cursor rows;

    /** What the stored keys of the current owner start with. */
    private byte[] prefix = {};

    private @Nullable Owner<K, N> owner;

    Source(StateTable table, Snapshot snapshot) {
      this.table = table;
      this.snapshot = snapshot;
      rows = snapshot.view(table.rows).cursor(Range.all());
    }

    /** Joins the queue at its next owner, or closes. */
    void advance() {
      Range passed = Range.prefix(prefix);
      while (rows.next()) {
        byte[] stored = rows.key();
        byte[] key =
            owner != null && passed.contains(stored)
                ? null
                : table.wholeKey(stored, snapshot::view);
        if (key != null) {
          owner = layout.ownerOf(key, table.<N, Object>stateInfo().getNamespaceSerializer());
          prefix = LongKeys.shorten(Arrays.copyOf(key, owner.length()));
          sources.add(this);
          return;
        }
      }
      close();
    }

    void close() {
      rows.close();
      snapshot.close();
    }
  }
}
