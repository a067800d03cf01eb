package dev.varve.internal.block;

import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.varve.internal.memory.Page;
import dev.varve.io.Memory;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import net.jpountz.lz4.LZ4Exception;

/** Decompresses blocks of any codec. Thread-safe. */
public final class Decompressor implements AutoCloseable {
  private static final int MAX_IDLE_CONTEXTS = 16;

  // Making a zstd context costs more than decompressing a block.
  @GuardedBy("this")
  private final ArrayDeque<ZstdDecompressCtx> idle = new ArrayDeque<>();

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
  public synchronized void close() {
    while (!idle.isEmpty()) {
      idle.pop().close();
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

  private synchronized ZstdDecompressCtx takeContext() {
    return idle.isEmpty() ? new ZstdDecompressCtx() : idle.pop();
  }

  private synchronized void releaseContext(ZstdDecompressCtx context) {
    if (idle.size() < MAX_IDLE_CONTEXTS) {
      idle.push(context);
    } else {
      context.close();
    }
  }
}
