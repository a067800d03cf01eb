package dev.varve.internal.table;

import dev.varve.error.CorruptionException;
import dev.varve.error.StoreException;
import dev.varve.internal.entry.Fragments;
import dev.varve.internal.io.FileType;
import dev.varve.internal.io.Transfers;
import dev.varve.internal.memory.Page;
import dev.varve.internal.version.TableInfo;
import dev.varve.io.FileSystem;
import dev.varve.io.OpenFile;
import dev.varve.options.ReadMode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.function.Supplier;

/**
 * A table or blob file as it lies on disk, whatever a manifest says of it. It may be damaged.
 *
 * @param salt what its checksums are tied to; empty if its header is lost and nothing else tells
 */
public record SalvageFile(
    Path path, FileType type, long bytes, OptionalLong salt, boolean hasSoundHeader) {
  /** What a table says of itself. */
  public record Description(
      TableInfo info, Origin origin, Fragments rangeDeletes, OptionalLong keyDigest) {}

  /** Reads the header. A salt that is known from the manifest holds, whatever the header has. */
  public static SalvageFile of(
      TableContext context, Path path, FileType type, OptionalLong knownSalt) throws IOException {
    Page page = context.pool().take();
    try (OpenFile file = context.directory().fileSystem().open(path, FileSystem.Mode.READ)) {
      Transfers.readWhatCanBe(file, 0, page.address(), FileType.HEADER_BYTES);
      OptionalLong found = type.readHeader(page, path);
      OptionalLong salt = knownSalt.isPresent() ? knownSalt : found;
      return new SalvageFile(
          path, type, file.size(), salt, found.isPresent() && found.equals(salt));
    } finally {
      context.pool().release(page);
    }
  }

  /**
   * Reads a table's summary.
   *
   * @throws CorruptionException if that is damaged or cannot be read
   */
  public Description describe(TableContext context) {
    try (FrameReader frames = frames(context)) {
      Summary summary = readable(frames::readSummaryAlone);
      return new Description(
          summary.info(), summary.origin(), summary.rangeDeletes(), summary.keyDigest());
    }
  }

  FrameReader frames(TableContext context) {
    return new FrameReader(
        context, path, type, salt.orElse(0), bytes, FrameReader.ANY_CODEC, ReadMode.BUFFERED);
  }

  /** Runs a read, and reports an IO error as damage. */
  <T> T readable(Supplier<T> read) {
    try {
      return read.get();
    } catch (StoreException e) {
      if (e.getCause() instanceof IOException cause) {
        throw new CorruptionException(path, 0, "it cannot be read: " + cause.getMessage());
      }
      throw e;
    }
  }
}
