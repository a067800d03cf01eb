package dev.varve.bench;

import java.util.Locale;

/** The names of enum constants in options and results. */
public final class Labels {
  private Labels() {}

  /** Lower case with hyphens, like {@code io-direct}. */
  public static String of(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
