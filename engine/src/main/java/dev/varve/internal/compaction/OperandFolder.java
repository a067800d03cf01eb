package dev.varve.internal.compaction;

import dev.varve.error.StoreException;
import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.HeapEntry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.stats.Events;
import dev.varve.internal.table.RunCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Shortens the operands of one key in one stripe. Only entries of equal expiry fold together, since
 * they vanish together. Without a merger, or if it throws, the operands stay as they are.
 */
final class OperandFolder {
  private final LiveKeyspace keyspace;
  private final Events events;
  private boolean reported;

  OperandFolder(LiveKeyspace keyspace, Events events) {
    this.keyspace = keyspace;
    this.events = events;
  }

  /**
   * Returns entries with the same effect, newest first.
   *
   * @param base the put or tombstone beneath the operands; null if there is none. Unless it is
   *     folded it is returned itself, so that a separated value stays where it is
   * @param baseIsKnown false if the value beneath lies outside this stripe or job
   */
  List<Entry> fold(
      Key key, List<HeapEntry> newestFirst, @Nullable Entry base, boolean baseIsKnown) {
    if (keyspace.hasMerger()) {
      Entry put = base != null && base.kind() == Kind.PUT ? base : null;
      boolean foldsBase =
          baseIsKnown
              && (put == null || put.expiresAt() == newestFirst.getLast().expiresAt())
              && !(put instanceof RunCursor row && row.isInDamagedFile());
      // A failure to read is the job's, and must not pass for one of the merger.
      byte[] value = foldsBase && put != null ? put.copyValue() : null;
      try {
        List<HeapEntry> operands = newestFirst.reversed();
        return (foldsBase ? foldInto(key, value, operands) : combineAbove(key, base, operands))
            .reversed();
      } catch (StoreException mergerFailure) {
        if (!reported) {
          events.failed("Compaction keeps some operands", mergerFailure);
          reported = true;
        }
      }
    }
    return Stream.<Entry>concat(newestFirst.stream(), Stream.ofNullable(base)).toList();
  }

  private List<Entry> foldInto(Key key, byte @Nullable [] base, List<HeapEntry> oldestFirst) {
    List<HeapEntry> group = groupAt(oldestFirst, 0);
    HeapEntry newest = group.getLast();
    byte[] value = keyspace.merge(key, base, values(group));
    Entry result =
        value == null
            ? HeapEntry.tombstone(newest.sequence())
            : new HeapEntry(newest.sequence(), Kind.PUT, newest.expiresAt(), value);
    return combineAbove(key, result, oldestFirst.subList(group.size(), oldestFirst.size()));
  }

  private List<Entry> combineAbove(Key key, @Nullable Entry base, List<HeapEntry> oldestFirst) {
    List<Entry> folded = new ArrayList<>();
    if (base != null) {
      folded.add(base);
    }
    for (int from = 0; from < oldestFirst.size(); ) {
      List<HeapEntry> group = groupAt(oldestFirst, from);
      HeapEntry newest = group.getLast();
      byte[] operand = group.size() == 1 ? null : keyspace.combine(key, values(group));
      folded.addAll(
          operand == null
              ? group
              : List.of(new HeapEntry(newest.sequence(), Kind.MERGE, newest.expiresAt(), operand)));
      from += group.size();
    }
    return folded;
  }

  private static List<HeapEntry> groupAt(List<HeapEntry> operands, int from) {
    int to = from + 1;
    while (to < operands.size() && operands.get(to).expiresAt() == operands.get(from).expiresAt()) {
      to++;
    }
    return operands.subList(from, to);
  }

  /** Copies, so that a merger that changes its arguments and then throws does no harm. */
  private static List<byte[]> values(List<HeapEntry> operands) {
    return operands.stream()
        .map(HeapEntry::copyValue)
        .collect(Collectors.toCollection(ArrayList::new));
  }
}
