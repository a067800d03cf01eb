package dev.varve.internal.entry;

/** What a write does. The numbers are part of the format. */
public final class Kind {
  public static final int DELETE = 0;
  public static final int PUT = 1;
  public static final int MERGE = 2;

  /** Only in batches. Memtables and tables keep range deletes apart from their rows. */
  public static final int DELETE_RANGE = 4;

  /** The low bits of a tag byte that hold the kind. Each format uses the others for flags. */
  public static final int MASK = 7;

  private Kind() {}

  /** Whether a row can have the kind. */
  public static boolean isRow(int kind) {
    return kind <= MERGE;
  }
}
