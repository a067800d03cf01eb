package dev.varve.bench;

import java.util.Locale;

/** The names in options and results. */
public final class Labels {
  private Labels() {}

  /** Lower case with hyphens, like {@code io-direct}. */
  public static String of(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** The part before the dot, which related steps or configurations share. */
  public static String groupOf(String name) {
    return name.replaceFirst("\\..*", "");
  }
}
