package dev.varve.cli;

import dev.varve.Range;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The keys that a command works on. Each option narrows them further. */
final class RangeOptions {
  @Option(names = "--from", paramLabel = "KEY", description = "Start at this key.")
  private @Nullable String from;

  @Option(
      names = {"--until", "--to"},
      paramLabel = "KEY",
      description = "End before this key.")
  private @Nullable String until;

  @Option(names = "--prefix", paramLabel = "KEY", description = "Only keys that start so.")
  private @Nullable String prefix;

  boolean isGiven() {
    return from != null || until != null || prefix != null;
  }

  /** Whether no bound leaves a key out, as when a script passes a variable that is not set. */
  boolean isUnbounded(Notation notation) {
    return until == null
        && (from == null || notation.parse("--from", from).length == 0)
        && (prefix == null || notation.parse("--prefix", prefix).length == 0);
  }

  void set(String first, String limit) {
    from = first;
    until = limit;
  }

  /** Refuses bounds in the wrong order, which would select nothing and say nothing. */
  Range range(Notation notation) {
    byte[] start = from == null ? new byte[0] : notation.parse("--from", from);
    byte[] limit = until == null ? null : notation.parse("--until", until);
    UsageException.require(
        limit == null || Arrays.compareUnsigned(start, limit) <= 0,
        "the range starts after its end; --from is the lower bound, in either direction");
    if (prefix != null) {
      byte[] shared = notation.parse("--prefix", prefix);
      byte[] beyond = firstKeyBeyond(shared);
      start = Arrays.compareUnsigned(shared, start) > 0 ? shared : start;
      if (beyond != null && (limit == null || Arrays.compareUnsigned(beyond, limit) < 0)) {
        limit = beyond;
      }
    }
    return limit == null ? Range.from(start) : Range.between(start, limit);
  }

  private static byte @Nullable [] firstKeyBeyond(byte[] prefix) {
    for (int length = prefix.length; length > 0; length--) {
      if (prefix[length - 1] != (byte) 0xff) {
        byte[] beyond = Arrays.copyOf(prefix, length);
        beyond[length - 1]++;
        return beyond;
      }
    }
    return null;
  }
}
