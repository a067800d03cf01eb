package dev.varve.internal.block;

import com.github.luben.zstd.ZstdDecompressCtx;
import dev.varve.error.StoreException;
import dev.varve.io.Platform;
import dev.varve.options.Compression;
import java.util.Objects;
import net.jpountz.lz4.LZ4Factory;

/** The codecs' numbers in the format, and their libraries, which load on first use. */
public final class Codecs {
  public static final int NONE = 0;
  public static final int LZ4 = 1;
  public static final int ZSTD = 2;

  /** The bits of a frame's encoding that hold its codec. The other two bits are the flags below. */
  public static final int MASK = 0x3f;

  /** The zstd frame needs its file's dictionary. */
  public static final int WITH_DICTIONARY = 0x40;

  /** The frame holds a block in the form of {@link PackedRows}. Its raw length is the block's. */
  public static final int PACKED = 0x80;

  private Codecs() {}

  /** The name of a codec's number, for a person. */
  public static String nameOf(int codec) {
    return switch (codec) {
      case NONE -> "none";
      case LZ4 -> "lz4";
      case ZSTD -> "zstd";
      default -> "unknown";
    };
  }

  public static int idOf(Compression compression) {
    return switch (compression) {
      case NONE -> NONE;
      case LZ4 -> LZ4;
      case ZSTD -> ZSTD;
    };
  }

  /**
   * Loads zstd, which has no Java fallback.
   *
   * @throws StoreException naming the cause if it cannot be loaded
   */
  public static void requireZstd() {
    try {
      new ZstdDecompressCtx().close();
    } catch (LinkageError | RuntimeException e) {
      throw new StoreException(
          "The store uses zstd, whose library needs native access and a usable temp folder: "
              + Objects.requireNonNullElse(e.getCause(), e),
          e);
    }
  }

  static LZ4Factory lz4() {
    return Lz4.FACTORY;
  }

  private static final class Lz4 {
    static final LZ4Factory FACTORY = load();

    private static LZ4Factory load() {
      try {
        LZ4Factory factory = LZ4Factory.nativeInstance();
        // lz4-java deletes its temporary copy only at a clean exit, so each kill would leave one.
        Platform.unlinkMappedFiles("liblz4-java-[0-9]+\\.so");
        return factory;
      } catch (LinkageError | AssertionError | RuntimeException unavailable) {
        // Not fastestInstance(), which would try sun.misc.Unsafe first.
        return LZ4Factory.safeInstance();
      }
    }
  }
}
