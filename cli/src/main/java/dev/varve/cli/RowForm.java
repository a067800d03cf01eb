package dev.varve.cli;

import dev.varve.Batch;
import dev.varve.Range;
import dev.varve.Store;
import dev.varve.cli.text.LdbText;
import dev.varve.options.Durability;
import dev.varve.typed.internal.MapRecord;
import dev.varve.typed.internal.Shape;
import org.jspecify.annotations.Nullable;

/**
 * How the rows of one keyspace are written: by the codecs that it has recorded, if it is a typed
 * map, and otherwise or with {@code --hex} as bytes.
 */
record RowForm(Form keys, Form values, @Nullable MapRecord map) {
  static RowForm of(Store store, String keyspace, Notation notation) {
    return of(MapRecord.find(store, keyspace), notation);
  }

  static RowForm of(@Nullable MapRecord map, Notation notation) {
    return map == null || notation.isHex()
        ? new RowForm(notation, notation, map)
        : new RowForm(formOf(map.key(), notation), formOf(map.value(), notation), map);
  }

  /** Whether rows print as the bytes that they are, which a dump needs. */
  boolean isOfBytes() {
    return keys instanceof Notation && values instanceof Notation;
  }

  /** The parts of a row's line. */
  byte[][] format(byte[] key, byte[] value) {
    return new byte[][] {keys.format(key), LdbText.arrow(), values.format(value)};
  }

  Fields toJson(byte[] key, byte[] value) {
    return new Fields().with("key", keys.toJson(key)).with("value", values.toJson(value));
  }

  /** Refuses bytes that the application could not read. */
  void checkWritable(byte[] key, byte[] value) {
    if (map != null
        && !(new TypedForm(map.key()).reads(key) && new TypedForm(map.value()).reads(value))) {
      throw new UsageException(
          "the row of %s does not fit the map '%s', which has keys of %s and values of %s"
              .formatted(
                  Notation.hexadecimal().abbreviate(key), map.name(), map.key(), map.value()));
    }
  }

  /** Only the application has an index's function. An emptied index is built again by that. */
  void write(Store store, Batch batch) {
    if (map != null) {
      map.indexKeyspaces(store).forEach(index -> batch.deleteRange(index, Range.all()));
    }
    store.write(batch, Durability.POWER_LOSS);
    if (map != null && !map.indexes().isEmpty()) {
      Messages.warn(
          "the application will build the indexes %s of '%s' again when it next opens them"
              .formatted(map.indexes().keySet(), map.name()));
    }
  }

  private static Form formOf(Shape shape, Notation notation) {
    return shape.isPlain() ? notation : new TypedForm(shape);
  }
}
