package dev.varve.internal.table;

import dev.varve.error.CorruptionException;
import dev.varve.internal.entry.Fragments;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.io.FileType;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.io.Transfers;
import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.version.TableInfo;
import dev.varve.io.FileSystem;
import dev.varve.io.OpenFile;
import dev.varve.options.ReadMode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.OptionalLong;

/** Builds the {@link TableInfo} of a table that no manifest lists, from the file itself. */
public final class ForeignTable {
  private ForeignTable() {}

  /** Reads the salt from the header of a file that should be a table. */
  public static long saltOf(OpenFile file, Path path, PagePool pool) throws IOException {
    OptionalLong salt = OptionalLong.empty();
    Page page = pool.take();
    try {
      if (Transfers.readFully(file, 0, page.address(), FileType.HEADER_BYTES)
          == FileType.HEADER_BYTES) {
        salt = FileType.TABLE.readHeader(page, path);
      }
    } finally {
      pool.release(page);
    }
    return salt.orElseThrow(() -> new CorruptionException(path, 0, "it is not a table"));
  }

  /** Describes a file that has been given a number in the store's directory, and syncs it. */
  public static TableInfo describe(TableContext context, long number, long salt)
      throws IOException {
    Path path = context.directory().file(StoreDirectory.Numbered.TABLE, number);
    long size;
    try (OpenFile file = context.directory().fileSystem().open(path, FileSystem.Mode.READ)) {
      size = file.size();
      file.sync();
    }
    TableInfo outline =
        new TableInfo(
            number,
            salt,
            size,
            FrameReader.ANY_CODEC,
            KeyRange.ALL,
            0,
            new PropertiesCollector().total(Fragments.NONE));
    try (FrameReader frames = new FrameReader(context, outline, ReadMode.BUFFERED)) {
      TableInfo described = frames.readSummary().info();
      if (described.salt() != salt) {
        throw frames.damaged(0, "the summary is that of another table");
      }
      return described.asFile(number, size, 0);
    }
  }
}
