package dev.varve.internal.compaction;

import static java.util.Objects.requireNonNull;

import dev.varve.error.StoreException;
import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.HeapEntry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.entry.Operands;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.stats.Events;
import dev.varve.internal.table.RunCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Combines the merge operands of one key within one stripe, in bounded memory. Only entries with
 * the same expiry are combined, since they disappear together. If there is no merger, or it throws,
 * the operands are kept as they are.
 */
final class OperandFolder {
  /**
   * A job merges no more operands into a longer value, and leaves them to reads. A merge needs
   * about five times this much heap, and two such values together are still within the limit of a
   * value.
   */
  private static final long MAX_VALUE_BYTES =
      Math.min(Limits.MAX_VALUE_BYTES / 4, Runtime.getRuntime().maxMemory() / 32);

  private final LiveKeyspace keyspace;
  private final Events events;

  /** Operands of one expiry that wait to be combined, newest first. */
  private final List<HeapEntry> group = new ArrayList<>();

  private long groupWeight;
  private boolean usesMerger;
  private boolean reported;

  OperandFolder(LiveKeyspace keyspace, Events events) {
    this.keyspace = keyspace;
    this.events = events;
  }

  /**
   * Passes on fewer entries with the same effect, newest first.
   *
   * @param base the put or tombstone beneath the operands, or null. If it is not merged, the same
   *     object is passed on, so that a separated value stays in its blob file
   * @param baseIsKnown false if the value beneath lies outside this stripe or job
   */
  void fold(
      Key key,
      Operands operands,
      Operands.Source source,
      @Nullable Entry base,
      boolean baseIsKnown,
      Consumer<Entry> output) {
    usesMerger = keyspace.hasMerger();
    Entry folded = usesMerger && baseIsKnown ? foldInto(key, base, operands, source) : null;
    operands.forEachAbove(
        folded == null ? -1 : folded.sequence(), source, it -> combine(key, it, output));
    endGroup(key, output);
    if (folded != null || base != null) {
      output.accept(folded != null ? folded : requireNonNull(base));
    }
  }

  /** Merges the oldest operands into the base. Returns null if that cannot be done. */
  private @Nullable Entry foldInto(
      Key key, @Nullable Entry base, Operands operands, Operands.Source source) {
    Entry put = base != null && base.kind() == Kind.PUT ? base : null;
    long expiresAt = operands.oldestExpiry();
    if (put != null
        && (put.expiresAt() != expiresAt
            || put.valueLength() > MAX_VALUE_BYTES
            || (put instanceof RunCursor row && row.isInDamagedFile()))) {
      return null;
    }
    byte[] value = put == null ? null : put.copyValue();
    long sequence = -1;
    Operands.Walk walk = operands.oldestFirst(source);
    boolean goesOn = true;
    while (goesOn && walk.hasNext() && !walk.nextExceeds(MAX_VALUE_BYTES)) {
      // Read outside the try, so that a failed read is not mistaken for a failure of the merger.
      List<HeapEntry> stage = walk.next(value == null ? 0 : value.length);
      if (stage.getFirst().expiresAt() != expiresAt) {
        break;
      }
      List<HeapEntry> alike = stage.subList(0, HeapEntry.countExpiringTogether(stage));
      try {
        value = keyspace.merge(key, value, HeapEntry.valuesOf(alike));
      } catch (StoreException mergerFailure) {
        giveUp(mergerFailure);
        return null;
      }
      sequence = alike.getLast().sequence();
      goesOn = alike.size() == stage.size() && (value == null || value.length <= MAX_VALUE_BYTES);
    }
    if (sequence < 0) {
      return null;
    }
    return value == null
        ? HeapEntry.tombstone(sequence)
        : new HeapEntry(sequence, Kind.PUT, expiresAt, value);
  }

  private void combine(Key key, Entry operand, Consumer<Entry> output) {
    boolean isCombined = usesMerger && operand.valueLength() < Operands.STAGE_BYTES / 2;
    if (!isCombined || (!group.isEmpty() && group.getFirst().expiresAt() != operand.expiresAt())) {
      endGroup(key, output);
    }
    if (!isCombined) {
      output.accept(operand);
      return;
    }
    group.add(HeapEntry.copyOf(operand));
    groupWeight += Operands.weightOf(operand);
    if (groupWeight >= Operands.STAGE_BYTES) {
      shrinkGroup(key);
      if (groupWeight >= Operands.STAGE_BYTES / 2) {
        writeGroup(output);
      }
    }
  }

  private void endGroup(Key key, Consumer<Entry> output) {
    shrinkGroup(key);
    writeGroup(output);
  }

  private void writeGroup(Consumer<Entry> output) {
    group.forEach(output);
    group.clear();
    groupWeight = 0;
  }

  private void shrinkGroup(Key key) {
    if (group.size() < 2 || !usesMerger) {
      return;
    }
    byte[] combined = null;
    try {
      combined = keyspace.combine(key, HeapEntry.valuesOf(group.reversed()));
    } catch (StoreException mergerFailure) {
      giveUp(mergerFailure);
    }
    if (combined != null) {
      HeapEntry newest = group.getFirst();
      group.clear();
      group.add(new HeapEntry(newest.sequence(), Kind.MERGE, newest.expiresAt(), combined));
      groupWeight = Operands.weightOf(group.getFirst());
    }
  }

  private void giveUp(StoreException mergerFailure) {
    usesMerger = false;
    if (!reported) {
      events.failed("Compaction keeps some operands", mergerFailure);
      reported = true;
    }
  }
}
