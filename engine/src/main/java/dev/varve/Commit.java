package dev.varve;

import dev.varve.error.ChangesLostException;
import java.util.List;

/** The writes that a store applied at once. Thread-safe. Only the list of a large ingest throws. */
public final class Commit {
  private final long sequence;
  private final List<Change> changes;

  Commit(long sequence, List<Change> changes) {
    this.sequence = sequence;
    this.changes = changes;
  }

  /**
   * What {@link Store#sequence} was just after it. Give it to {@link Store#changes} to go on from
   * here.
   */
  public long sequence() {
    return sequence;
  }

  /**
   * Its writes in order, as an unmodifiable list. That of an ingest of over a megabyte reads its
   * rows as they are asked for. It throws {@link ChangesLostException} once they are no longer
   * kept, and otherwise as a {@link View} does.
   */
  public List<Change> changes() {
    return changes;
  }

  /** The sequence number and the count of changes, for a person to read. */
  @Override
  public String toString() {
    return "Commit[" + sequence + ", " + changes.size() + " changes]";
  }
}
