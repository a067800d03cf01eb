package dev.varve.internal.entry;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * The operands of one key, which a search meets newest first and a merger wants oldest first. Up to
 * 256 KiB of them are copied. Beyond that, this records only where each <em>stage</em> of that size
 * starts, and reads the stages again in the right order. It then holds about a ten-thousandth of
 * their bytes.
 */
public final class Operands {
  /** What a stage weighs at most, unless it is one operand. */
  public static final int STAGE_BYTES = 256 << 10;

  /** About what the objects of an operand take on the heap. */
  private static final int OVERHEAD_BYTES = 64;

  /** Reads operands again. */
  @FunctionalInterface
  public interface Source {
    /**
     * Offers those from a sequence number down, as they were added, until one is refused or none is
     * left. An entry lasts only for its call.
     */
    void read(long ceiling, Predicate<Entry> visitor);
  }

  private static final class Stage {
    final long newest;
    long oldest;
    long weight;

    Stage(long newest) {
      this.newest = newest;
    }
  }

  /** Newest first. */
  private final List<Stage> stages = new ArrayList<>(1);

  /** Newest first, and empty once they weigh more than a stage. */
  private final List<HeapEntry> kept = new ArrayList<>();

  private long weight;
  private long valueBytes;
  private long oldestExpiry;

  public static long weightOf(Entry operand) {
    return (long) OVERHEAD_BYTES + operand.valueLength();
  }

  /** Adds one that is older than all so far. */
  public void add(Entry operand) {
    long more = weightOf(operand);
    if (stages.isEmpty() || stages.getLast().weight + more > STAGE_BYTES) {
      stages.add(new Stage(operand.sequence()));
    }
    stages.getLast().oldest = operand.sequence();
    stages.getLast().weight += more;
    weight += more;
    valueBytes += operand.valueLength();
    oldestExpiry = operand.expiresAt();
    if (weight <= STAGE_BYTES) {
      kept.add(HeapEntry.copyOf(operand));
    } else {
      kept.clear();
    }
  }

  public boolean isEmpty() {
    return stages.isEmpty();
  }

  public void clear() {
    stages.clear();
    kept.clear();
    weight = 0;
    valueBytes = 0;
  }

  /** The length of all their values. */
  public long valueBytes() {
    return valueBytes;
  }

  /** When the oldest expires. */
  public long oldestExpiry() {
    return oldestExpiry;
  }

  /** Passes on those above a sequence number, newest first. An entry lasts only for its call. */
  public void forEachAbove(long floor, Source source, Consumer<Entry> visitor) {
    if (stages.getFirst().newest > floor) {
      read(stages.getFirst().newest, Math.max(floor + 1, stages.getLast().oldest), source, visitor);
    }
  }

  /** A walk from the oldest stage to the newest. */
  public Walk oldestFirst(Source source) {
    return new Walk(source);
  }

  /** See {@link #oldestFirst}. */
  public final class Walk {
    private final Source source;
    private int left = stages.size();

    private Walk(Source source) {
      this.source = source;
    }

    public boolean hasNext() {
      return left > 0;
    }

    /** Whether the next stage is a single operand that is longer than this. */
    public boolean nextExceeds(long bytes) {
      return stages.get(left - 1).weight > Math.max(STAGE_BYTES, OVERHEAD_BYTES + bytes);
    }

    /**
     * Returns the next stage, oldest first. It adds further stages while their total is no larger
     * than the value so far, which keeps the total copying of a growing value linear in its length.
     */
    public List<HeapEntry> next(int valueLength) {
      Stage oldest = stages.get(--left);
      for (long taken = oldest.weight;
          left > 0 && taken + stages.get(left - 1).weight <= valueLength; ) {
        taken += stages.get(--left).weight;
      }
      if (!kept.isEmpty()) {
        return kept.reversed();
      }
      List<HeapEntry> copies = new ArrayList<>();
      read(stages.get(left).newest, oldest.oldest, source, it -> copies.add(HeapEntry.copyOf(it)));
      return copies.reversed();
    }
  }

  private void read(long newest, long oldest, Source source, Consumer<Entry> visitor) {
    Predicate<Entry> untilOldest =
        operand -> {
          long sequence = operand.sequence();
          if (sequence >= oldest) {
            visitor.accept(operand);
          }
          return sequence > oldest;
        };
    if (kept.isEmpty()) {
      source.read(newest, untilOldest);
      return;
    }
    for (HeapEntry operand : kept) {
      if (!untilOldest.test(operand)) {
        break;
      }
    }
  }
}
