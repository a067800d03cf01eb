package dev.varve.scenarios;

import java.util.Locale;

/** The switch between the quick and the full size of the scenarios. */
final class Scale {
  static final int MIB = 1 << 20;
  static final String FULL = "varve.test.full";

  private Scale() {}

  static boolean isFull() {
    return Boolean.getBoolean(FULL);
  }

  static int of(int quick, int full) {
    return isFull() ? full : quick;
  }

  /** Prints what a scenario measured, at full size. */
  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
  static void report(String format, Object... figures) {
    if (isFull()) {
      System.out.println(String.format(Locale.ROOT, format, figures));
    }
  }
}
