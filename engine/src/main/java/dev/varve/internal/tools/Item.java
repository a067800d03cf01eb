package dev.varve.internal.tools;

import dev.varve.internal.block.Codecs;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.RangeDelete;
import dev.varve.internal.version.TableInfo;
import dev.varve.internal.version.TableProperties;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * One thing in a file, such as a block, a record or a row.
 *
 * @param fields numbers, text, and keys and values as {@code byte[]}, in the order to show them
 */
public record Item(String type, Map<String, Object> fields) {
  /** The type of an item that says what is wrong. */
  public static final String DAMAGE = "damage";

  Item(String type) {
    this(type, new LinkedHashMap<>());
  }

  static Item damage(long offset, String problem) {
    return new Item(DAMAGE).with("offset", offset).with("problem", problem);
  }

  static Item write(String type, int kind, long sequence, Key key, long expiresAt) {
    String name =
        switch (kind) {
          case Kind.DELETE -> "delete";
          case Kind.PUT -> "put";
          case Kind.MERGE -> "merge";
          default -> "unknown";
        };
    Item item = new Item(type).with("kind", name).with("sequence", sequence);
    if (expiresAt != Expiry.NEVER) {
      item.with("expires", Instant.ofEpochMilli(expiresAt).toString());
    }
    return item.with("key", key.toBytes());
  }

  static Item rangeDelete(RangeDelete delete) {
    return new Item("range-delete").with("sequence", delete.sequence()).with(delete.range());
  }

  Item with(String name, Object value) {
    fields.put(name, value);
    return this;
  }

  Item with(KeyRange range) {
    with("from", range.start().toBytes());
    return range.hasLimit() ? with("until", range.limit().toBytes()) : this;
  }

  Item with(TableInfo table) {
    TableProperties properties = table.properties();
    return with("codec", Codecs.nameOf(table.codec()))
        .with("entries", properties.entries())
        .with("deletes", properties.deletes())
        .with("range_deletes", properties.rangeDeletes())
        .with("key_bytes", properties.keyBytes())
        .with("value_bytes", properties.valueBytes())
        .with("blob_bytes", properties.blobs().totalBytes())
        .with("min_sequence", properties.minSequence() + table.sequenceShift())
        .with("max_sequence", table.maxSequence())
        .with(table.range());
  }
}
