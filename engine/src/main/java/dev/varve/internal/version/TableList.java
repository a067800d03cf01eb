package dev.varve.internal.version;

import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyIndex;
import dev.varve.internal.entry.KeyRange;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.RandomAccess;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Tables in key order that do not overlap. It is an immutable B-tree, so a changed list copies only
 * the chunks that change, and a search or a sum costs the logarithm of the size.
 */
public final class TableList<T extends TableList.Item> extends AbstractList<T>
    implements RandomAccess {
  /** An element of the list: a {@link TableInfo}, or the live table that has one. */
  public interface Item {
    TableInfo info();
  }

  /** A run of up to this many, which is 8 GiB of full tables, is searched as one flat array. */
  private static final int MAX_CHUNK = 128;

  /** A node of the B-tree. Its items are tables, or child chunks that all have the same height. */
  private static final class Chunk {
    final Object[] items;

    /** How many tables come before each chunk beneath it; null if it holds tables. */
    final int @Nullable [] starts;

    final int size;
    final Key start;

    /**
     * The start and the limit of each item in turn, so one search also tells whether a key is
     * inside.
     */
    final KeyIndex bounds;

    final Totals totals;

    Chunk(List<?> inOrder) {
      items = inOrder.toArray();
      int[] before = items.length > 0 && items[0] instanceof Chunk ? new int[items.length] : null;
      List<Key> ends = new ArrayList<>(2 * items.length);
      Totals sum = Totals.NONE;
      int count = 0;
      for (int i = 0; i < items.length; i++) {
        if (i > 0 && startOf(items[i]).isBefore(ends.getLast())) {
          throw new IllegalArgumentException("a table overlaps its neighbour");
        }
        if (before != null) {
          before[i] = count;
        }
        count += items[i] instanceof Chunk chunk ? chunk.size : 1;
        sum = sum.plus(totalsOf(items[i]));
        ends.add(startOf(items[i]));
        ends.add(limitOf(items[i]));
      }
      starts = before;
      size = count;
      start = items.length == 0 ? Key.END : startOf(items[0]);
      bounds = new KeyIndex(ends);
      totals = sum;
    }

    Key limit(int index) {
      return bounds.get(2 * index + 1);
    }
  }

  private final Chunk root;

  private TableList(List<Chunk> siblings) {
    List<Chunk> level = siblings;
    while (level.size() > 1) {
      level = split(level);
    }
    Chunk top = level.isEmpty() ? new Chunk(List.of()) : level.getFirst();
    while (top.starts != null && top.items.length == 1) {
      top = (Chunk) top.items[0];
    }
    root = top;
  }

  /** Throws {@code IllegalArgumentException} if the tables overlap or are out of order. */
  public static <T extends Item> TableList<T> of(List<T> inOrder) {
    return inOrder instanceof TableList<T> list ? list : new TableList<>(split(inOrder));
  }

  /**
   * Removes tables of this list, and then adds some. Neither need be in order.
   *
   * @throws IllegalArgumentException if an added table overlaps another
   */
  public TableList<T> with(List<TableInfo> removed, List<T> added) {
    return new TableList<>(edit(root, sorted(removed), sorted(added)));
  }

  @Override
  public int size() {
    return root.size;
  }

  @Override
  @SuppressWarnings("unchecked")
  public T get(int index) {
    Chunk chunk = root;
    int at = index;
    for (int[] starts = chunk.starts; starts != null; starts = chunk.starts) {
      int child = childAt(starts, at);
      at -= starts[child];
      chunk = (Chunk) chunk.items[child];
    }
    return (T) chunk.items[at];
  }

  public Totals totals() {
    return root.totals;
  }

  /** The position of the first table whose limit is above the key; the size if there is none. */
  public int firstEndingAfter(Key key) {
    int found = find(key);
    return found >= 0 ? found : ~found;
  }

  /** The position of the table whose range has the key; else the complement of the next one's. */
  public int find(Key key) {
    Chunk chunk = root;
    for (int before = 0; ; ) {
      int bound = chunk.bounds.firstAbove(key);
      int index = bound / 2;
      boolean isInside = bound % 2 == 1;
      if (chunk.starts == null) {
        return isInside ? before + index : ~(before + index);
      } else if (index == chunk.items.length) {
        return ~(before + chunk.size);
      }
      before += chunk.starts[index];
      chunk = (Chunk) chunk.items[index];
    }
  }

  /** A view of the tables that overlap a range. */
  public List<T> overlapping(KeyRange range) {
    int from = firstEndingAfter(range.start());
    return subList(from, range.isEmpty() ? from : endOf(range));
  }

  /** A table, and how far into it a byte lies, from 0 to 1. */
  public record Position(int index, double share) {}

  /**
   * Finds the table that holds a given byte of the list, counting separated values. The byte must
   * exist.
   */
  public Position positionOf(long totalBytesBefore) {
    long left = totalBytesBefore;
    int index = 0;
    Object item = root;
    while (item instanceof Chunk chunk) {
      int i = 0;
      for (; i < chunk.items.length - 1 && left >= totalsOf(chunk.items[i]).totalBytes(); i++) {
        left -= totalsOf(chunk.items[i]).totalBytes();
      }
      index += chunk.starts == null ? i : chunk.starts[i];
      item = chunk.items[i];
    }
    return new Position(index, (double) left / totalsOf(item).totalBytes());
  }

  /** The size of the files that overlap a range. */
  public long bytesOverlapping(KeyRange range) {
    return range.isEmpty()
        ? 0
        : bytesBefore(endOf(range)) - bytesBefore(firstEndingAfter(range.start()));
  }

  /**
   * Visits, in order, the tables that overlap a range and match a filter, until the visitor returns
   * an answer. The filter is also used to skip chunks, so if it accepts a table it must accept any
   * totals that include that table.
   */
  public <R> Optional<R> search(
      KeyRange range, Predicate<Totals> filter, Function<T, Optional<R>> visitor) {
    return filter.test(root.totals) ? search(root, range, filter, visitor) : Optional.empty();
  }

  @SuppressWarnings("unchecked")
  private <R> Optional<R> search(
      Chunk chunk, KeyRange range, Predicate<Totals> filter, Function<T, Optional<R>> visitor) {
    for (int i = chunk.bounds.firstAbove(range.start()) / 2;
        i < chunk.items.length && startOf(chunk.items[i]).isBefore(range.limit());
        i++) {
      Object item = chunk.items[i];
      if (filter.test(totalsOf(item))) {
        Optional<R> answer =
            item instanceof Chunk child
                ? search(child, range, filter, visitor)
                : visitor.apply((T) item);
        if (answer.isPresent()) {
          return answer;
        }
      }
    }
    return Optional.empty();
  }

  /** The position of the first table that starts at or after the range's limit. */
  private int endOf(KeyRange range) {
    int index = firstEndingAfter(range.limit());
    return index < size() && startOf(get(index)).isBefore(range.limit()) ? index + 1 : index;
  }

  private long bytesBefore(int index) {
    long bytes = 0;
    Chunk chunk = root;
    int at = index;
    for (int[] starts = chunk.starts; starts != null; starts = chunk.starts) {
      int child = childAt(starts, at);
      for (int i = 0; i < child; i++) {
        bytes += ((Chunk) chunk.items[i]).totals.bytes();
      }
      at -= starts[child];
      chunk = (Chunk) chunk.items[child];
    }
    for (int i = 0; i < at; i++) {
      bytes += ((Item) chunk.items[i]).info().fileBytes();
    }
    return bytes;
  }

  /** Applies an edit to a chunk, and returns the chunks of the same height that replace it. */
  private static List<Chunk> edit(Chunk chunk, List<Item> removed, List<Item> added) {
    if (chunk.starts == null) {
      Set<Long> gone = new HashSet<>();
      removed.forEach(table -> gone.add(table.info().number()));
      List<Item> tables = new ArrayList<>(added);
      for (Object item : chunk.items) {
        if (!gone.contains(((Item) item).info().number())) {
          tables.add((Item) item);
        }
      }
      return split(sorted(tables));
    }
    List<Chunk> children = new ArrayList<>();
    int removals = 0;
    int additions = 0;
    for (int i = 0; i < chunk.items.length; i++) {
      Chunk child = (Chunk) chunk.items[i];
      Key limit = i == chunk.items.length - 1 ? Key.END : chunk.limit(i);
      List<Item> ownRemoved = startingBefore(limit, removed, removals);
      List<Item> ownAdded = startingBefore(limit, added, additions);
      removals += ownRemoved.size();
      additions += ownAdded.size();
      if (ownRemoved.isEmpty() && ownAdded.isEmpty()) {
        append(children, child);
      } else {
        edit(child, ownRemoved, ownAdded).forEach(part -> append(children, part));
      }
    }
    return split(children);
  }

  /** Joins small neighbours, so that a run that shrinks does not keep its many chunks. */
  private static void append(List<Chunk> siblings, Chunk next) {
    if (siblings.isEmpty() || siblings.getLast().items.length + next.items.length > MAX_CHUNK / 2) {
      siblings.add(next);
    } else {
      List<Object> both = new ArrayList<>(Arrays.asList(siblings.removeLast().items));
      both.addAll(Arrays.asList(next.items));
      siblings.add(new Chunk(both));
    }
  }

  private static List<Item> startingBefore(Key limit, List<Item> inOrder, int from) {
    int to = from;
    while (to < inOrder.size() && startOf(inOrder.get(to)).isBefore(limit)) {
      to++;
    }
    return inOrder.subList(from, to);
  }

  /** Splits items evenly into as few chunks as possible. */
  private static List<Chunk> split(List<?> items) {
    List<Chunk> chunks = new ArrayList<>();
    long count = Math.ceilDiv(items.size(), MAX_CHUNK);
    for (long i = 0; i < count; i++) {
      chunks.add(
          new Chunk(
              items.subList(
                  (int) (i * items.size() / count), (int) ((i + 1) * items.size() / count))));
    }
    return chunks;
  }

  private static List<Item> sorted(List<? extends Item> tables) {
    List<Item> inOrder = new ArrayList<>(tables);
    inOrder.sort(Comparator.comparing(TableList::startOf));
    return inOrder;
  }

  private static int childAt(int[] starts, int index) {
    int found = Arrays.binarySearch(starts, index);
    return found >= 0 ? found : ~found - 1;
  }

  private static Key startOf(Object item) {
    return item instanceof Chunk chunk ? chunk.start : ((Item) item).info().range().start();
  }

  private static Key limitOf(Object item) {
    return item instanceof Chunk chunk
        ? chunk.limit(chunk.items.length - 1)
        : ((Item) item).info().range().limit();
  }

  private static Totals totalsOf(Object item) {
    return item instanceof Chunk chunk ? chunk.totals : Totals.of(((Item) item).info());
  }
}
