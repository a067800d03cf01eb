package dev.varve.planner;

import static dev.varve.planner.EngineConstants.BLOB_POINTER_BYTES;

import dev.varve.options.Layout;
import org.jspecify.annotations.Nullable;

/**
 * What the planner chooses.
 *
 * @param valueLog where values go, if they are separated from their keys
 */
public record Design(Layout layout, @Nullable ValueLog valueLog) {
  public static Design of(Layout layout) {
    return new Design(layout, null);
  }

  /** The raw size of an entry in a table. */
  double rowBytes(Profile profile) {
    return valueLog == null ? profile.entryBytes() : profile.keyBytes() + BLOB_POINTER_BYTES;
  }
}
