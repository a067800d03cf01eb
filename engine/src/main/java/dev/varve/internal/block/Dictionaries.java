package dev.varve.internal.block;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.internal.entry.Limits;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the heap that a budget's zstd dictionaries take. The oldest is dropped first, and its file
 * reads it again when needed.
 */
public final class Dictionaries {
  /** The size that RocksDB's manual advises. Twice as much gained nothing on JSON documents. */
  public static final int MAX_BYTES = 16 << 10;

  /** A thirty-second of the heap, and at most 64 MiB: enough for 256 GiB of tables in use. */
  private static final long LIMIT = Math.min(64 << 20, Limits.HEAP_BYTES / 32) / MAX_BYTES;

  /** Where a file keeps its dictionary. */
  public static final class Holder {
    private volatile byte @Nullable [] bytes;

    /** Null until it is added, and once it has been dropped. */
    public byte @Nullable [] bytes() {
      return bytes;
    }
  }

  @GuardedBy("this")
  private final SequencedSet<Holder> filled = new LinkedHashSet<>();

  public synchronized void add(Holder holder, byte[] bytes) {
    filled.add(holder);
    holder.bytes = bytes;
    if (filled.size() > LIMIT) {
      remove(filled.getFirst());
    }
  }

  public synchronized void remove(Holder holder) {
    holder.bytes = null;
    filled.remove(holder);
  }
}
