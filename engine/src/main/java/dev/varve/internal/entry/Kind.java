package dev.varve.internal.entry;

/** What a write does. The numbers are part of the format. */
public final class Kind {
  public static final int DELETE = 0;
  public static final int PUT = 1;

  /** The low bits of a tag byte that hold the kind. Each format uses the others for flags. */
  public static final int MASK = 7;

  /** The expiry of an entry that has none. */
  public static final long NEVER = Long.MAX_VALUE;

  private Kind() {}

  /** Whether this version knows the kind. */
  public static boolean isKnown(int kind) {
    return kind <= PUT;
  }
}
