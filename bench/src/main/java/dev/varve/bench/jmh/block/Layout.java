package dev.varve.bench.jmh.block;

import dev.varve.internal.memory.Page;

/** The blocks that are compared. */
public enum Layout {
  COLUMNAR,
  RESTART_4,
  RESTART_16;

  BlockWriter newWriter(Page page) {
    return this == COLUMNAR ? new ColumnarWriter(page) : new RestartWriter(page, interval());
  }

  BlockCursor newCursor() {
    return this == COLUMNAR ? new ColumnarCursor() : new RestartCursor(interval());
  }

  private int interval() {
    return this == RESTART_4 ? 4 : 16;
  }
}
