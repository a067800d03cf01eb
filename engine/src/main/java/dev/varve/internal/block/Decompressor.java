package dev.varve.internal.block;

import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import dev.varve.internal.memory.Page;
import dev.varve.internal.scheduler.Probes;
import dev.varve.io.Memory;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicReferenceArray;
import net.jpountz.lz4.LZ4Exception;
import org.jspecify.annotations.Nullable;

/** Decompresses blocks of any codec. Thread-safe. */
public final class Decompressor implements AutoCloseable {
  private static final int MAX_IDLE_CONTEXTS =
      Math.max(16, 2 * Runtime.getRuntime().availableProcessors());

  /** So many references fill a pair of cache lines. */
  private static final int SPACING = 32;

  /** Making a zstd context costs more than decompressing a block. A thread starts at its own. */
  private final AtomicReferenceArray<@Nullable ZstdDecompressCtx> idle =
      new AtomicReferenceArray<>(MAX_IDLE_CONTEXTS * SPACING);

  /** Returns whether the input was valid and gave exactly {@code rawLength} bytes. */
  public boolean decompress(
      int codec, Page from, int offset, int length, Page to, int toOffset, int rawLength) {
    return switch (codec) {
      case Codecs.NONE -> copy(from.address() + offset, length, to.address() + toOffset, rawLength);
      case Codecs.LZ4 -> lz4(from.buffer(), offset, length, to.buffer(), toOffset, rawLength);
      case Codecs.ZSTD -> zstd(from.buffer(), offset, length, to.buffer(), toOffset, rawLength);
      default -> false;
    };
  }

  @Override
  public void close() {
    for (int place = 0; place < idle.length(); place += SPACING) {
      ZstdDecompressCtx context = idle.getAndSet(place, null);
      if (context != null) {
        context.close();
      }
    }
  }

  private static boolean copy(long from, int length, long to, int rawLength) {
    Memory.copy(from, to, Math.min(length, rawLength));
    return length == rawLength;
  }

  private static boolean lz4(
      ByteBuffer from, int offset, int length, ByteBuffer to, int toOffset, int rawLength) {
    try {
      return Codecs.lz4()
              .safeDecompressor()
              .decompress(from, offset, length, to, toOffset, rawLength)
          == rawLength;
    } catch (LZ4Exception | IndexOutOfBoundsException malformed) {
      return false;
    }
  }

  private boolean zstd(
      ByteBuffer from, int offset, int length, ByteBuffer to, int toOffset, int rawLength) {
    ZstdDecompressCtx context = takeContext();
    try {
      return context.decompressDirectByteBuffer(to, toOffset, rawLength, from, offset, length)
          == rawLength;
    } catch (ZstdException malformed) {
      return false;
    } finally {
      releaseContext(context);
    }
  }

  private ZstdDecompressCtx takeContext() {
    for (int step = 0; step < MAX_IDLE_CONTEXTS; step++) {
      int place = place(step);
      ZstdDecompressCtx context = idle.get(place);
      if (context != null && idle.compareAndSet(place, context, null)) {
        return context;
      }
    }
    return new ZstdDecompressCtx();
  }

  private void releaseContext(ZstdDecompressCtx context) {
    for (int step = 0; step < MAX_IDLE_CONTEXTS; step++) {
      int place = place(step);
      if (idle.get(place) == null && idle.compareAndSet(place, null, context)) {
        return;
      }
    }
    context.close();
  }

  private static int place(int step) {
    return (Probes.place(0, MAX_IDLE_CONTEXTS) + step) % MAX_IDLE_CONTEXTS * SPACING;
  }
}
