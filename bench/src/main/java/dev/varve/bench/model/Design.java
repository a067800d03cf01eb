package dev.varve.bench.model;

import dev.varve.options.Layout;
import org.jspecify.annotations.Nullable;

/**
 * What the planner chooses.
 *
 * @param valueLog where values go, if they are separated from their keys
 */
public record Design(Layout layout, @Nullable ValueLog valueLog) {
  /** A blob file's number, and a value's offset and length in it. */
  private static final int REFERENCE_BYTES = 12;

  public static Design of(Layout layout) {
    return new Design(layout, null);
  }

  /** The raw size of an entry in a table. */
  double rowBytes(Profile profile) {
    return valueLog == null ? profile.entryBytes() : profile.keyBytes() + REFERENCE_BYTES;
  }
}
