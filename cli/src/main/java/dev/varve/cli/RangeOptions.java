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
  boolean isUnbounded(Form form) {
    return until == null
        && (from == null || form.parseBound("--from", from).length == 0)
        && (prefix == null || form.parsePrefix("--prefix", prefix).length == 0);
  }

  void set(String first, String limit) {
    from = first;
    until = limit;
  }

  /** Refuses bounds in the wrong order, which would select nothing and say nothing. */
  Range range(Form form) {
    byte[] start = from == null ? new byte[0] : form.parseBound("--from", from);
    byte[] limit = until == null ? null : form.parseBound("--until", until);
    UsageException.require(
        limit == null || Arrays.compareUnsigned(start, limit) <= 0,
        "the range starts after its end; --from is the lower bound, in either direction");
    Range range = limit == null ? Range.from(start) : Range.between(start, limit);
    return prefix == null
        ? range
        : range.intersect(Range.prefix(form.parsePrefix("--prefix", prefix)));
  }
}
