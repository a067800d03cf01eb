package dev.varve.internal.table;

import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.Encoder;

/**
 * The keyspace that a table was written for. Only salvage needs it, once the manifest is lost.
 *
 * @param keyspace its name, or empty if that was not known
 */
public record Origin(String keyspace, int id) {
  /** The id for a bulk writer's table, which belongs to no store yet. */
  public static final int BULK = -1;

  public static final Origin UNKNOWN = new Origin("", BULK);

  void encode(Encoder out) {
    out.putVarint(id + 1L).putString(keyspace);
  }

  static Origin decode(Decoder in) {
    int id = in.getInt(Integer.MAX_VALUE) - 1;
    return new Origin(in.getString(), id);
  }
}
