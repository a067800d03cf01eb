package dev.varve.internal.tools;

import dev.varve.internal.entry.BatchReader;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.RangeDelete;
import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.FileType;
import dev.varve.internal.io.RecordReader;
import dev.varve.internal.table.SalvageFile;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.EditCodec;
import dev.varve.internal.version.ManifestWriter;
import dev.varve.internal.write.LogFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;

/** The items of a log or manifest. */
record RecordItems(TableContext context, SalvageFile file, Consumer<Item> items) {
  void list(boolean withRows) throws IOException {
    try (RecordReader records =
        RecordReader.open(
            context.directory().fileSystem(),
            file.path(),
            file.type(),
            file.salt(),
            context.pool(),
            RecordReader.Reads.FORGIVING)) {
      boolean isManifest = file.type() == FileType.MANIFEST;
      while (next(records, isManifest)) {
        if (isManifest && records.type() == ManifestWriter.PLAIN_NAMES_RECORD) {
          for (Decoder names = records.payload(); names.hasMore(); ) {
            items.accept(new Item("plain-name").with("name", names.getString()));
          }
        } else if (isManifest && records.type() == ManifestWriter.MARK_RECORD) {
          items.accept(record("mark", records));
        } else if (isManifest) {
          items.accept(record("edit", records));
          EditCodec.decode(records.payload()).changes().forEach(it -> items.accept(change(it)));
        } else {
          listLogRecord(records, withRows);
        }
      }
    }
  }

  /**
   * Moves to the next valid record. Invalid bytes are reported as damage if a later record proves
   * that they were synced, and otherwise as a torn tail.
   */
  private boolean next(RecordReader records, boolean isManifest) throws IOException {
    long end = records.end();
    if (records.next()) {
      return true;
    }
    RecordReader.Tail tail = records.scanTail();
    if (tail.bytes() > 0 && records.hasGrown()) {
      return records.next(); // The file is being written.
    }
    if (tail.provenSynced() > end || (isManifest && end == FileType.HEADER_BYTES)) {
      items.accept(Item.damage(end, "a synced record fails its checksum"));
    } else if (tail.bytes() > 0) {
      items.accept(new Item("torn-tail").with("offset", end).with("bytes", tail.bytes()));
    }
    return tail.bytes() > 0 && records.nextBeyondDamage();
  }

  private void listLogRecord(RecordReader records, boolean withRows) {
    switch (records.type()) {
      case LogFormat.START ->
          items.accept(record("start", records).with("previous_end", records.payload().getCount()));
      case LogFormat.BATCH -> listBatch(records, withRows);
      case LogFormat.MARK -> items.accept(record("mark", records));
      case LogFormat.CONTINUED -> items.accept(record("continued", records));
      default -> items.accept(record("unknown", records));
    }
  }

  private void listBatch(RecordReader records, boolean withRows) {
    BatchReader writes = new BatchReader();
    writes.open(records.payload());
    long before = writes.sequence();
    List<Item> rows = new ArrayList<>();
    while (writes.next()) {
      if (withRows) {
        rows.add(write(writes).with("keyspace", writes.keyspace()));
      }
    }
    items.accept(
        record("batch", records)
            .with("sequence", before + 1)
            .with("writes", writes.sequence() - before));
    rows.forEach(items);
  }

  private static Item write(BatchReader write) {
    if (write.kind() == Kind.DELETE_RANGE) {
      return Item.rangeDelete(new RangeDelete(write.range(), write.sequence()));
    }
    Item row = Item.write("row", write.kind(), write.sequence(), write.key(), write.expiresAt());
    return write.kind() == Kind.DELETE ? row : row.with("value", write.copyValue());
  }

  private static Item record(String type, RecordReader records) {
    return new Item(type)
        .with("offset", records.start())
        .with("bytes", records.end() - records.start())
        .with("synced", records.synced());
  }

  private static Item change(Edit.Change change) {
    return switch (change) {
      case Edit.Identity it ->
          new Item("identity")
              .with("store", HexFormat.of().toHexDigits(it.storeId()))
              .with("next_file", it.nextFileNumber())
              .with("next_keyspace", it.nextKeyspaceId());
      case Edit.Flushed it ->
          new Item("flushed").with("sequence", it.lastSequence()).with("first_log", it.firstLog());
      case Edit.Seal it -> new Item("seal").with("log", it.log()).with("end", it.end());
      case Edit.Time it ->
          new Item("time").with("millis", it.millis()).with("custom_clock", it.isCustom());
      case Edit.AddKeyspace it ->
          new Item("add-keyspace").with("keyspace", it.id()).with("name", it.name());
      case Edit.SetMerger it ->
          new Item("set-merger").with("keyspace", it.keyspace()).with("name", it.name());
      case Edit.SetOptions it ->
          new Item("set-options").with("keyspace", it.keyspace()).with("options", it.text());
      case Edit.DropSequence it -> new Item("drop-sequence").with("sequence", it.sequence());
      case Edit.Retention it -> new Item("retention").with("bytes", it.bytes());
      case Edit.Keep it ->
          new Item("keep")
              .with("flushes", it.segments().size())
              .with("unlogged_commits", it.commits().size());
      case Edit.DropKeyspace it -> new Item("drop-keyspace").with("keyspace", it.id());
      case Edit.DeleteRange it ->
          Item.rangeDelete(new RangeDelete(it.range(), it.sequence()))
              .with("keyspace", it.keyspace());
      case Edit.AddTable it ->
          ofFile("add-table", it, it.table().number())
              .with("level", it.level())
              .with("run", it.run())
              .with("bytes", it.table().fileBytes())
              .with(it.table());
      case Edit.AddBlob it ->
          ofFile("add-blob", it, it.file().number()).with("bytes", it.file().fileBytes());
      case Edit.RemoveTable it -> ofFile("remove-table", it, it.number());
    };
  }

  private static Item ofFile(String type, Edit.FileChange change, long number) {
    return new Item(type).with("keyspace", change.keyspace()).with("file", number);
  }
}
