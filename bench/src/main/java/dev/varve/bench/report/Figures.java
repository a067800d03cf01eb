package dev.varve.bench.report;

import java.util.Locale;

/** Formats measurements the same way in every locale. */
public final class Figures {
  static final String MISSING = "n/a";

  private Figures() {}

  /** Gives a small figure the decimals that it needs, and a large one none. */
  public static String format(double figure) {
    return String.format(
        Locale.ROOT, figure >= 100 ? "%,.0f" : figure >= 10 ? "%.1f" : "%.2f", figure);
  }

  static String mebibytes(double bytes) {
    return format(bytes / (1 << 20)) + " MiB";
  }
}
