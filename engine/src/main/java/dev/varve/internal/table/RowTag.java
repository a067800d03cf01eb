package dev.varve.internal.table;

import dev.varve.internal.entry.Kind;

/** The flags that share a row's tag with its {@link Kind}. */
final class RowTag {
  /** The row's value is a pointer to chunks. */
  static final int LONG_VALUE = 1 << 3;

  /** The next row is an older version of the same key. */
  static final int HAS_OLDER = 1 << 4;

  /** The previous row is a newer version of the same key. */
  static final int HAS_NEWER = 1 << 5;

  /** The row is a put whose value is a {@link BlobPointer}. */
  static final int SEPARATED = 1 << 6;

  /** The flags of a row that holds only a pointer to its value. */
  static final int ELSEWHERE = LONG_VALUE | SEPARATED;

  private RowTag() {}
}
