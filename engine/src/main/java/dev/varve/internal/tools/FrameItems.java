package dev.varve.internal.tools;

import dev.varve.error.CorruptionException;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.io.FileType;
import dev.varve.internal.table.BlobPointer;
import dev.varve.internal.table.FrameScan;
import dev.varve.internal.table.SalvageFile;
import dev.varve.internal.table.SalvageScan;
import dev.varve.internal.table.TableContext;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/** The items of a table or blob file. */
record FrameItems(TableContext context, SalvageFile file, Consumer<Item> items) {
  void list(boolean withRows) throws IOException {
    boolean isTable = file.type() == FileType.TABLE;
    if (isTable) {
      listSummary();
    }
    listFrames();
    if (isTable && withRows) {
      listRows();
    }
  }

  private void listSummary() {
    try {
      SalvageFile.Description table = file.describe(context);
      items.accept(
          new Item("summary").with("keyspace", table.origin().keyspace()).with(table.info()));
      table.rangeDeletes().all().forEach(delete -> items.accept(Item.rangeDelete(delete)));
    } catch (CorruptionException e) {
      items.accept(Item.damage(e.offset(), "the summary cannot be read"));
    }
  }

  /** A table has thousands, so they are added up by type. */
  private void listFrames() throws IOException {
    Map<String, Item> totals = new LinkedHashMap<>();
    try (FrameScan frames = new FrameScan(context, file)) {
      for (boolean more = true; more; ) {
        more = frames.next();
        long skipped = frames.skippedBytes();
        if (skipped > 0) {
          items.accept(Item.damage(frames.offset() - skipped, skipped + " bytes are not sound"));
        }
        if (more) {
          Item total =
              totals.computeIfAbsent(frames.typeName(), of -> new Item("frames").with("of", of));
          add(total, "count", 1);
          add(total, "bytes", frames.length());
          add(total, "raw_bytes", frames.rawLength());
        }
      }
    }
    totals.values().forEach(items);
  }

  private void listRows() throws IOException {
    SalvageScan.BlobFiles none =
        _ -> {
          throw new IllegalStateException("a separated value is shown by its file alone");
        };
    try (SalvageScan rows = new SalvageScan(context, file, 0, none)) {
      while (rows.next()) {
        Item row = Item.write("row", rows.kind(), rows.sequence(), rows.key(), rows.expiresAt());
        BlobPointer blob = rows.blobPointer();
        try {
          if (blob != null) {
            row.with("blob_file", blob.file()).with("value_bytes", rows.valueLength());
          } else if (rows.kind() != Kind.DELETE) {
            row.with("value", rows.copyValue());
          }
        } catch (CorruptionException e) {
          row.with("lost_value_bytes", rows.valueLength());
        }
        items.accept(row);
      }
    }
  }

  private static void add(Item total, String field, long amount) {
    total.fields().merge(field, amount, (sum, _) -> (Long) sum + amount);
  }
}
