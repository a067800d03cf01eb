package dev.varve.internal.entry;

import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.Encoder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Range deletes cut so that any two have the same range or none in common. Immutable. */
public final class Fragments implements Coverage {
  public static final Fragments NONE = new Fragments(List.of());

  /** In key order, and newest first within one range. */
  private final List<RangeDelete> deletes;

  private final KeyIndex limits;

  private Fragments(List<RangeDelete> deletes) {
    this.deletes = deletes;
    this.limits = new KeyIndex(deletes.stream().map(delete -> delete.range().limit()).toList());
  }

  /**
   * Cuts overlapping deletes. Of those that no reader can tell apart, only the newest is kept.
   *
   * @param olderReader gives the newest sequence number below its argument that some reader has, or
   *     a negative number
   */
  public static Fragments of(List<RangeDelete> overlapping, LongUnaryOperator olderReader) {
    record Edge(Key key, long sequence, int change) {}
    List<Edge> edges = new ArrayList<>();
    for (RangeDelete delete : overlapping) {
      edges.add(new Edge(delete.range().start(), delete.sequence(), 1));
      edges.add(new Edge(delete.range().limit(), delete.sequence(), -1));
    }
    edges.sort(Comparator.comparing(Edge::key));

    List<RangeDelete> result = new ArrayList<>();
    NavigableMap<Long, Integer> open = new TreeMap<>();
    List<Long> current = List.of();
    Key start = Key.START;
    for (int i = 0; i < edges.size(); i++) {
      Edge edge = edges.get(i);
      open.merge(edge.sequence(), edge.change(), (a, b) -> a + b == 0 ? null : a + b);
      if (i + 1 < edges.size() && edges.get(i + 1).key().equals(edge.key())) {
        continue;
      }
      List<Long> visible = new ArrayList<>();
      for (Long next = open.floorKey(Long.MAX_VALUE);
          next != null;
          next = open.floorKey(olderReader.applyAsLong(next))) {
        visible.add(next);
      }
      if (!visible.equals(current)) {
        KeyRange range = new KeyRange(start, edge.key());
        current.forEach(sequence -> result.add(new RangeDelete(range, sequence)));
        current = visible;
        start = edge.key();
      }
    }
    return new Fragments(result);
  }

  public List<RangeDelete> all() {
    return Collections.unmodifiableList(deletes);
  }

  public boolean isEmpty() {
    return deletes.isEmpty();
  }

  /** The span of all deletes, of which there must be one. */
  public KeyRange range() {
    return deletes.getFirst().range().span(deletes.getLast().range());
  }

  public Fragments retain(Predicate<RangeDelete> wanted) {
    return new Fragments(deletes.stream().filter(wanted).toList());
  }

  public long heapBytes() {
    return deletes.stream().mapToLong(RangeDelete::heapBytes).sum();
  }

  /** These, and others that all lie beyond them. */
  public Fragments and(Fragments later) {
    return new Fragments(Stream.concat(deletes.stream(), later.deletes.stream()).toList());
  }

  public void offerTo(RangeDeleteWindow window) {
    int next = limits.firstAbove(window.range().start());
    while (next < deletes.size() && window.offer(deletes.get(next))) {
      next++;
    }
  }

  /** The parts that lie within a range. */
  public Fragments clip(KeyRange range) {
    List<RangeDelete> inside = new ArrayList<>();
    for (int i = limits.firstAbove(range.start());
        i < deletes.size() && deletes.get(i).range().overlaps(range);
        i++) {
      inside.add(
          new RangeDelete(deletes.get(i).range().intersection(range), deletes.get(i).sequence()));
    }
    return new Fragments(inside);
  }

  @Override
  public @Nullable RangeDelete covering(Key key, long sequence) {
    for (int i = limits.firstAbove(key);
        i < deletes.size() && !key.isBefore(deletes.get(i).range().start());
        i++) {
      if (deletes.get(i).sequence() <= sequence) {
        return deletes.get(i);
      }
    }
    return null;
  }

  @Override
  public boolean hasNewer(KeyRange range, long sequence) {
    return clip(range).deletes.stream().anyMatch(delete -> delete.sequence() > sequence);
  }

  public void encode(Encoder out) {
    deletes.forEach(delete ->
        out.putRange(delete.range().start().toBytes(), delete.range().storedLimit())
            .putVarint(delete.sequence()));
  }

  public static Fragments decode(Decoder in) {
    List<RangeDelete> deletes = new ArrayList<>();
    while (in.hasMore()) {
      KeyRange range =
          KeyRange.stored(
              in.getBytes(KeyRange.MAX_BOUND_BYTES), in.getBytes(KeyRange.MAX_BOUND_BYTES));
      RangeDelete delete = new RangeDelete(range, in.getVarint(Limits.MAX_SEQUENCE));
      if (range.isEmpty() || !(deletes.isEmpty() || inOrder(deletes.getLast(), delete))) {
        throw in.damaged("range deletes are out of order");
      }
      deletes.add(delete);
    }
    return new Fragments(deletes);
  }

  private static boolean inOrder(RangeDelete first, RangeDelete second) {
    return first.range().equals(second.range())
        ? first.sequence() > second.sequence()
        : !second.range().start().isBefore(first.range().limit());
  }
}
