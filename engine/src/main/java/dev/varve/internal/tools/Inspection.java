package dev.varve.internal.tools;

import dev.varve.internal.io.FileType;
import dev.varve.internal.io.Transfers;
import dev.varve.internal.memory.Page;
import dev.varve.internal.table.SalvageFile;
import dev.varve.internal.table.TableContext;
import dev.varve.io.FileSystem;
import dev.varve.io.OpenFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Tells what one file holds, whatever its name and without the rest of its store. */
final class Inspection {
  private Inspection() {}

  /** Passes on the file's items in order. Its rows are among them if {@code withRows}. */
  static void run(TableContext context, Path path, boolean withRows, Consumer<Item> items)
      throws IOException {
    FileType type = typeOf(context, path);
    SalvageFile file = SalvageFile.of(context, path, type, OptionalLong.empty());
    items.accept(new Item(type.name().toLowerCase(Locale.ROOT)).with("bytes", file.bytes()));
    if (!file.hasSoundHeader()) {
      items.accept(
          Item.damage(0, "the header is damaged, and no checksum can be tested without it"));
    } else if (type == FileType.TABLE || type == FileType.BLOB) {
      new FrameItems(context, file, items).list(withRows);
    } else {
      new RecordItems(context, file, items).list(withRows);
    }
  }

  private static FileType typeOf(TableContext context, Path path) throws IOException {
    Page page = context.pool().take();
    try (OpenFile file = context.directory().fileSystem().open(path, FileSystem.Mode.READ)) {
      boolean hasMagic = Transfers.readFully(file, 0, page.address(), Long.BYTES) == Long.BYTES;
      String name = path.toString().toUpperCase(Locale.ROOT);
      return Stream.concat(
              Stream.of(FileType.values()).filter(type -> hasMagic && type.hasMagic(page)),
              // Fall back on the name, except for .log, which other programs use too.
              Stream.of(FileType.TABLE, FileType.MANIFEST)
                  .filter(type -> name.endsWith("." + type)))
          .findFirst()
          .orElseThrow(() ->
              new IllegalArgumentException(
                  path + " does not start as a table, blob file, log or manifest of Varve does"));
    } finally {
      context.pool().release(page);
    }
  }
}
