package dev.varve.cli;

/** What the process returns. Scripts rely on these numbers. */
final class ExitCode {
  static final int OK = 0;
  static final int KEY_ABSENT = 1;
  static final int NO_LAYOUT_FITS = 1;
  static final int REGRESSED = 1;
  static final int BAD_INPUT = 2;
  static final int DAMAGED = 3;
  static final int FAILED = 4;

  /** What a shell reports for a process that SIGPIPE ended. */
  static final int PIPE_CLOSED = 141;

  private ExitCode() {}
}
