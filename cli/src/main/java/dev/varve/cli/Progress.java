package dev.varve.cli;

import java.time.Duration;

/** Shows how far a long copy has come: in place on a terminal, and else by a line now and then. */
final class Progress implements AutoCloseable {
  private static final long ROWS_PER_LINE = 1_000_000;
  private static final long BYTES_PER_LINE = 1 << 30;
  private static final long REDRAW_NANOS = Duration.ofMillis(250).toNanos();
  private static final String ERASE_LINE = "\r\033[K";

  private final boolean isTerminal = Terminal.isOnError();
  private long rows;
  private long bytes;
  private long bytesShown;
  private long shownAtNanos = System.nanoTime();

  void add(byte[] key, byte[] value) {
    rows++;
    addBytes((long) key.length + value.length);
  }

  void addBytes(long count) {
    bytes += count;
    if (isTerminal
        ? System.nanoTime() - shownAtNanos >= REDRAW_NANOS
        : (rows > 0 && rows % ROWS_PER_LINE == 0) || bytes - bytesShown >= BYTES_PER_LINE) {
      String line =
          "read " + (rows == 0 ? "" : Messages.count(rows, "row") + ", ") + Units.format(bytes);
      System.err.print(isTerminal ? ERASE_LINE + line : line + "\n");
      bytesShown = bytes;
      shownAtNanos = System.nanoTime();
    }
  }

  long rows() {
    return rows;
  }

  @Override
  public void close() {
    if (isTerminal && bytesShown > 0) {
      System.err.print(ERASE_LINE);
    }
  }
}
