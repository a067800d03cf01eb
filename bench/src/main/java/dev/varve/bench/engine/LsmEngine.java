package dev.varve.bench.engine;

import java.util.Optional;

/** An engine with flushes and compactions, whose clients are {@link LsmClient}s. */
public interface LsmEngine extends Engine {
  /** About what Varve's memtable adds to each row. */
  int ENTRY_OVERHEAD_BYTES = 56;

  /** Totals since the store was opened, beyond its {@link #counts}, and its memtables' size now. */
  record Activity(
      double userBytes,
      double flushBytes,
      double tableBytesRead,
      double blobBytesRead,
      double blobBytesWritten,
      long stalls,
      long memtableBytes) {}

  Activity activity();

  /** The engine's own report of its counters, if it was asked to keep them. */
  default Optional<String> statistics() {
    return Optional.empty();
  }
}
