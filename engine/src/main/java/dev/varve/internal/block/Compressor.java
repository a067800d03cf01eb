package dev.varve.internal.block;

import com.github.luben.zstd.ZstdCompressCtx;
import dev.varve.internal.memory.Page;
import dev.varve.options.Compression;
import net.jpountz.lz4.LZ4Compressor;
import org.jspecify.annotations.Nullable;

/** Compresses blocks with one codec, for one thread. */
public final class Compressor implements AutoCloseable {
  /** Stands for the level that a codec has by default. */
  public static final int DEFAULT_LEVEL = 0;

  private static final int DEFAULT_ZSTD_LEVEL = 3;

  /** As in the {@code lz4} command, levels from this on are those of LZ4 HC. */
  private static final int FIRST_HIGH_LZ4_LEVEL = 3;

  private static final int MAX_LZ4_LEVEL = 12;

  private final int codec;
  private final int level;
  private final @Nullable LZ4Compressor lz4;
  private final @Nullable ZstdCompressCtx zstd;
  private final PackedRows packer = new PackedRows();
  private @Nullable ZstdCompressCtx withDictionary;

  public Compressor(Compression compression, int level) {
    codec = Codecs.idOf(compression);
    this.level = level == DEFAULT_LEVEL && codec == Codecs.ZSTD ? DEFAULT_ZSTD_LEVEL : level;
    lz4 =
        codec != Codecs.LZ4
            ? null
            : level < FIRST_HIGH_LZ4_LEVEL
                ? Codecs.lz4().fastCompressor()
                : Codecs.lz4().highCompressor(Math.min(level, MAX_LZ4_LEVEL));
    zstd = codec == Codecs.ZSTD ? new ZstdCompressCtx().setLevel(this.level) : null;
  }

  public int codec() {
    return codec;
  }

  /** The room that {@link #compress} needs, whatever the codec. */
  public static int bound(int length) {
    return length + length / 128 + 128;
  }

  /**
   * See {@link PackedRows#pack}. Without a codec it returns -1, so that reads need no unpacking.
   */
  public int pack(long address, int length) {
    return codec == Codecs.NONE ? -1 : packer.pack(address, length);
  }

  /** A trainer for a new file, or null if the codec takes no dictionary. */
  public @Nullable DictionaryTrainer newTrainer() {
    return zstd == null ? null : new DictionaryTrainer(level);
  }

  /** Sets the dictionary for {@link #compressWithDictionary}. */
  public void load(byte[] dictionary) {
    if (withDictionary == null) {
      // Varve's own frame already records these fields, so zstd's frame can leave them out.
      withDictionary =
          new ZstdCompressCtx()
              .setLevel(level)
              .setMagicless(true)
              .setDictID(false)
              .setContentSize(false);
    }
    withDictionary.loadDict(dictionary);
  }

  /** Returns the compressed length, or -1 if too little is saved to be worth decompressing. */
  public int compress(Page from, int offset, int length, Page to, int toOffset) {
    return lz4 == null
        ? compress(zstd, from, offset, length, to, toOffset)
        : ifWorthwhile(
            lz4.compress(from.buffer(), offset, length, to.buffer(), toOffset, bound(length)),
            length);
  }

  public int compressWithDictionary(Page from, int offset, int length, Page to, int toOffset) {
    return compress(withDictionary, from, offset, length, to, toOffset);
  }

  @Override
  public void close() {
    if (zstd != null) {
      zstd.close();
    }
    if (withDictionary != null) {
      withDictionary.close();
    }
  }

  private static int compress(
      @Nullable ZstdCompressCtx context, Page from, int offset, int length, Page to, int toOffset) {
    return context == null
        ? -1
        : ifWorthwhile(
            context.compressDirectByteBuffer(
                to.buffer(), toOffset, bound(length), from.buffer(), offset, length),
            length);
  }

  private static int ifWorthwhile(int compressed, int length) {
    return compressed < length - length / 8 ? compressed : -1;
  }
}
