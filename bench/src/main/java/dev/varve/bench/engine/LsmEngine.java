package dev.varve.bench.engine;

/** An engine with flushes and compactions, whose clients are {@link LsmClient}s. */
public interface LsmEngine extends Engine {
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
}
