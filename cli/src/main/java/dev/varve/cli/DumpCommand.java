package dev.varve.cli;

import dev.varve.Cursor;
import dev.varve.cli.text.LdbText;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "dump",
    description = {
      "Prints a keyspace as RocksDB's 'ldb dump' does, for 'varve load' or 'ldb load'.",
      "Below a row that expires it adds the line 'key expires at time'."
    },
    footer = {
      """
      %nEach row is a line 'key ==> value', and the last line is 'Keys in range: COUNT'. Nothing \
      is escaped. So without --hex it first reads the whole range, and prints nothing if a row \
      holds a newline, a key holds the arrow, or the first key starts with a byte-order mark.

      A merged row is dumped as its value. If its parts expire at different times, the dump fails \
      without printing the count. A checkpoint copies such rows exactly.

      A typed map is dumped as bytes, and needs --hex. To copy it into another store, also copy \
      its row of the keyspace varve.maps.\
      """,
      "%nExamples:",
      "  varve dump data --hex | varve load copy --format ldb --hex",
      "  varve dump data --hex --no-expiry | ldb --db=rocks --create_if_missing --hex load",
      "  varve dump data --prefix user: > users.txt"
    })
final class DumpCommand implements Callable<Integer> {
  @Mixin private RowSelection selection = new RowSelection();

  @Option(
      names = "--no-expiry",
      description = "Print just ldb's text, from which rows load with no expiry.")
  private boolean dropsExpiry;

  @Option(
      names = "--last-expiry",
      description =
          "Accept rows whose merged parts expire at different times. Each keeps its present value"
              + " until the last of them.")
  private boolean takesLastExpiry;

  @Override
  public Integer call() throws IOException {
    UsageException.require(
        !dropsExpiry || !takesLastExpiry, "give --no-expiry or --last-expiry, not both");
    selection.printWith(this::print);
    return ExitCode.OK;
  }

  private void print(Cursor rows, RowForm form, StandardOutput output) throws IOException {
    UsageException.require(
        form.isOfBytes(), "a typed map loads back only as bytes; give --hex, or read it with scan");
    Notation notation = selection.notation();
    if (!notation.isHex()) {
      refuseAmbiguousRows(rows, notation);
    }
    long count = 0;
    for (boolean onRow = rows.seek(new byte[0]); onRow; onRow = rows.next(), count++) {
      Optional<Instant> expiry = expiryOf(rows, notation);
      byte[] key = rows.key();
      output.line(form.format(key, rows.value()));
      if (expiry.isPresent()) {
        output.line(notation.format(key), LdbText.expiry(expiry.get()));
      }
    }
    output.text(LdbText.TRAILER + count);
  }

  /** A pass of its own, so that a pipe gets the whole dump or none of it. */
  private void refuseAmbiguousRows(Cursor rows, Notation notation) {
    for (boolean isFirst = true; rows.next(); isFirst = false) {
      String flaw =
          isFirst && LdbText.startsWithMark(rows.key())
              ? "its key starts with a byte-order mark"
              : LdbText.ambiguityOf(rows.key(), rows.value());
      if (flaw != null) {
        throw new UsageException(
            "the row of %s would not load back, because %s; give --hex"
                .formatted(notation.abbreviate(rows.key()), flaw));
      }
      var _ = expiryOf(rows, notation);
    }
  }

  /** A dump holds values and not operands, so it cannot say that only a part of one expires. */
  private Optional<Instant> expiryOf(Cursor row, Notation notation) {
    if (dropsExpiry) {
      return Optional.empty();
    }
    Optional<Instant> expiry = row.expiresAt();
    if (!takesLastExpiry && !row.changesAt().equals(expiry)) {
      throw new UsageException(
          ("the row of %s is merged from parts that expire at different times, which a dump cannot"
                  + " hold; copy the store with 'varve checkpoint', or give --last-expiry to keep"
                  + " the present value until the last part expires")
              .formatted(notation.abbreviate(row.key())));
    }
    return expiry;
  }
}
