package dev.varve.internal.block;

import com.github.luben.zstd.ZstdCompressCtx;
import dev.varve.internal.memory.Page;
import dev.varve.options.Compression;
import org.jspecify.annotations.Nullable;

/** Compresses blocks with one codec, for one thread. */
public final class Compressor implements AutoCloseable {
  private static final int ZSTD_LEVEL = 1;

  private final int codec;
  private final @Nullable ZstdCompressCtx zstd;

  public Compressor(Compression compression) {
    codec = Codecs.idOf(compression);
    zstd = codec == Codecs.ZSTD ? new ZstdCompressCtx().setLevel(ZSTD_LEVEL) : null;
  }

  public int codec() {
    return codec;
  }

  /** The room that {@link #compress} needs, whatever the codec. */
  public static int bound(int length) {
    return length + length / 128 + 128;
  }

  /** Returns the compressed length, or -1 if too little is saved to be worth decompressing. */
  public int compress(Page from, int offset, int length, Page to, int toOffset) {
    if (codec == Codecs.NONE) {
      return -1;
    }
    int compressed =
        zstd != null
            ? zstd.compressDirectByteBuffer(
                to.buffer(), toOffset, bound(length), from.buffer(), offset, length)
            : Codecs.lz4()
                .fastCompressor()
                .compress(from.buffer(), offset, length, to.buffer(), toOffset, bound(length));
    return compressed < length - length / 8 ? compressed : -1;
  }

  @Override
  public void close() {
    if (zstd != null) {
      zstd.close();
    }
  }
}
