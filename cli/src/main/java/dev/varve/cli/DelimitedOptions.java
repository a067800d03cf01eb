package dev.varve.cli;

import static java.util.Objects.requireNonNullElse;

import dev.varve.cli.text.Dialect;
import dev.varve.cli.text.KeyColumns;
import java.nio.charset.Charset;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What a user says about delimited text. */
final class DelimitedOptions {
  @Option(
      names = "--key-columns",
      paramLabel = "COLUMN",
      split = ",",
      description =
          "The key's columns in order: numbers from 1, or names in the header (default: 1).")
  private @Nullable List<String> keyColumns;

  @Option(
      names = "--key-names",
      paramLabel = "NAME",
      description = "One of them by a name that is a number or has a comma. May be repeated.")
  private @Nullable List<String> keyNames;

  @Option(
      names = "--header",
      description = "The first row holds names, and is not loaded. Naming a column implies it.")
  private boolean header;

  @Option(
      names = "--skip",
      paramLabel = "N",
      description = "Skip the first N lines, such as titles.")
  private int skippedLines;

  @Option(names = "--comment", paramLabel = "CHAR", description = "Skip lines that start with it.")
  private @Nullable Character comment;

  @Option(
      names = "--delimiter",
      paramLabel = "CHAR",
      description =
          "A character, or 'tab' (default: that of a line 'sep=;', or else the first row's tab,"
              + " comma or semicolon).")
  private @Nullable String delimiter;

  @Option(
      names = "--quotes",
      paramLabel = "csv|literal",
      description =
          "Whether \" encloses a field or is data (default: csv, but literal with tabs unless"
              + " the first row is all in quotes).")
  private Dialect.@Nullable Quotes quotes;

  @Option(
      names = "--spaces",
      paramLabel = "keep|trim",
      description = "What to do with the spaces around fields (default: keep).")
  private Dialect.@Nullable Spaces spaces;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "The encoding of text with no byte-order mark (default: UTF-8).")
  private String encoding = "UTF-8";

  Dialect dialect() {
    UsageException.require(skippedLines >= 0, "--skip must not be negative");
    Charset charset = Charset.forName(encoding, null);
    if (charset == null) {
      throw new UsageException(
          "--encoding '" + encoding + "' is unknown; try UTF-8, UTF-16LE, windows-1252 or latin1");
    }
    return new Dialect(
        charset,
        delimiterCharacter(),
        quotes,
        spaces,
        comment,
        skippedLines,
        header || keyColumns().hasNames());
  }

  KeyColumns keyColumns() {
    UsageException.require(
        keyColumns == null || keyNames == null, "give --key-columns or --key-names, not both");
    return keyNames != null
        ? KeyColumns.named(keyNames)
        : KeyColumns.parse(requireNonNullElse(keyColumns, List.of("1")));
  }

  private @Nullable Character delimiterCharacter() {
    if (delimiter == null) {
      return null;
    }
    String character = delimiter.equals("tab") || delimiter.equals("\\t") ? "\t" : delimiter;
    UsageException.require(character.length() == 1, "--delimiter must be one character, or 'tab'");
    return character.charAt(0);
  }
}
