package dev.varve.internal.block;

import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import dev.varve.internal.memory.Page;
import dev.varve.internal.scheduler.Probes;
import dev.varve.io.Memory;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import net.jpountz.lz4.LZ4Exception;
import org.jspecify.annotations.Nullable;

/**
 * Decompresses blocks of any codec. Thread-safe.
 *
 * <p>zstd's own memory is outside the budget. It takes about 150 KiB for each context.
 */
public final class Decompressor implements AutoCloseable {
  private static final int MAX_IDLE_CONTEXTS =
      Math.max(32, 2 * Runtime.getRuntime().availableProcessors());

  /** Idle contexts are this many references apart, so that no two share a pair of cache lines. */
  private static final int SPACING = 32;

  private static final int MALFORMED = -1;

  /** Stands for the dictionary of a context whose loading has failed. */
  private static final byte[] UNKNOWN = {};

  /**
   * The state for zstd and for packed rows. It is reused, since making one costs more than a block.
   */
  private static final class Context {
    final PackedRows rows = new PackedRows();
    ByteBuffer packed = ByteBuffer.allocate(0);
    @Nullable ZstdDecompressCtx zstd;

    /**
     * The dictionary that {@link #zstd} has loaded. One {@code ZstdDictDecompress} could serve all
     * contexts, but if RocksDB is in the same JVM, zstd-jni 1.6 may bind the contexts to RocksDB's
     * copy of zstd and the dictionary to its own, which crashes the JVM.
     */
    byte @Nullable [] dictionary;

    void close() {
      if (zstd != null) {
        zstd.close();
      }
    }
  }

  public final Dictionaries dictionaries = new Dictionaries();

  private final AtomicLong created = new AtomicLong();

  /** A search starts at a place chosen by the dictionary, or by the thread if there is none. */
  private final AtomicReferenceArray<@Nullable Context> idle =
      new AtomicReferenceArray<>(MAX_IDLE_CONTEXTS * SPACING);

  /**
   * Returns whether the input was valid and gave exactly {@code rawLength} bytes.
   *
   * @param encoding a codec, and maybe {@link Codecs#PACKED}
   */
  public boolean decompress(
      int encoding,
      byte @Nullable [] dictionary,
      Page from,
      int offset,
      int length,
      Page to,
      int toOffset,
      int rawLength) {
    if (encoding == Codecs.NONE) {
      Memory.copy(from.address() + offset, to.address() + toOffset, Math.min(length, rawLength));
      return length == rawLength;
    } else if (encoding == Codecs.LZ4) {
      return lz4(from.buffer(), offset, length, to.buffer(), toOffset, rawLength) == rawLength;
    }
    int start =
        dictionary == null
            ? Probes.place(0, MAX_IDLE_CONTEXTS)
            : System.identityHashCode(dictionary) % MAX_IDLE_CONTEXTS;
    Context context = takeContext(start, dictionary);
    try {
      boolean isPacked = (encoding & Codecs.PACKED) != 0;
      if (isPacked && context.rows.buffer(rawLength).length != context.packed.capacity()) {
        context.packed = ByteBuffer.wrap(context.rows.buffer(rawLength));
      }
      ByteBuffer target = isPacked ? context.packed : to.buffer();
      int at = isPacked ? 0 : toOffset;
      int count =
          switch (encoding & ~Codecs.PACKED) {
            case Codecs.NONE -> copy(from.buffer(), offset, length, target, rawLength);
            case Codecs.LZ4 -> lz4(from.buffer(), offset, length, target, at, rawLength);
            case Codecs.ZSTD ->
                zstd(context, dictionary, from.buffer(), offset, length, target, at, rawLength);
            default -> MALFORMED;
          };
      return isPacked
          ? context.rows.unpack(count, to.address() + toOffset, rawLength)
          : count == rawLength;
    } finally {
      releaseContext(start, context);
    }
  }

  @Override
  public void close() {
    for (int place = 0; place < idle.length(); place += SPACING) {
      Context context = idle.getAndSet(place, null);
      if (context != null) {
        context.close();
      }
    }
  }

  private static int copy(ByteBuffer from, int offset, int length, ByteBuffer to, int room) {
    to.put(0, from, offset, Math.min(length, room));
    return length <= room ? length : MALFORMED;
  }

  private static int lz4(
      ByteBuffer from, int offset, int length, ByteBuffer to, int toOffset, int room) {
    try {
      return Codecs.lz4().safeDecompressor().decompress(from, offset, length, to, toOffset, room);
    } catch (LZ4Exception | IndexOutOfBoundsException malformed) {
      return MALFORMED;
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private static int zstd(
      Context context,
      byte @Nullable [] dictionary,
      ByteBuffer from,
      int offset,
      int length,
      ByteBuffer to,
      int toOffset,
      int room) {
    if (context.zstd == null) {
      context.zstd = new ZstdDecompressCtx();
    }
    ZstdDecompressCtx zstd = context.zstd;
    try {
      if (context.dictionary != dictionary) { // Loading one copies it and builds its tables.
        context.dictionary = UNKNOWN;
        zstd.reset();
        if (dictionary != null) {
          zstd.setMagicless(true).loadDict(dictionary);
        }
        context.dictionary = dictionary;
      }
      return to.isDirect()
          ? zstd.decompressDirectByteBuffer(to, toOffset, room, from, offset, length)
          : zstd.decompressDirectByteBufferToByteArray(
              context.rows.buffer(room), toOffset, room, from, offset, length);
    } catch (ZstdException malformed) {
      return MALFORMED;
    }
  }

  /**
   * Prefers an idle context that has the dictionary loaded. It takes over one with another
   * dictionary only when the limit of contexts has been reached.
   */
  @SuppressWarnings("ReferenceEquality")
  private Context takeContext(int start, byte @Nullable [] dictionary) {
    for (int step = 0; step < MAX_IDLE_CONTEXTS; step++) {
      int place = place(start + step);
      Context context = idle.get(place);
      if (context != null
          && context.dictionary == dictionary
          && idle.compareAndSet(place, context, null)) {
        return context;
      }
    }
    Context other = created.get() < MAX_IDLE_CONTEXTS ? null : idle.getAndSet(place(start), null);
    if (other != null) {
      return other;
    }
    created.incrementAndGet();
    return new Context();
  }

  private void releaseContext(int start, Context context) {
    for (int step = 0; step < MAX_IDLE_CONTEXTS; step++) {
      int place = place(start + step);
      if (idle.get(place) == null && idle.compareAndSet(place, null, context)) {
        return;
      }
    }
    context.close();
  }

  private static int place(int index) {
    return index % MAX_IDLE_CONTEXTS * SPACING;
  }
}
