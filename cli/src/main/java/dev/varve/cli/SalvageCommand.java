package dev.varve.cli;

import dev.varve.Store;
import dev.varve.cli.text.LdbText;
import dev.varve.error.StoreLockedException;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.tools.FileTools;
import dev.varve.internal.tools.SalvageReport;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.apache.commons.io.FileUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "salvage",
    description = {
      "Writes all that is readable of a damaged store into a new folder, and reports the key"
          + " ranges that are lost or possibly stale. It never changes the original.",
      "It exits with 0 once the new store is written, whatever was lost."
    },
    footer = {
      """
      %nIt keeps expiries, merge operands, options and the store's clock, and needs no merger. A \
      store that is in use is salvaged from a checkpoint, which needs room beside NEW. The logs \
      are held in memory, beyond --memory if need be. The new store has one run, LZ4, no blob \
      files and no kept changes. It takes on its options as it is written to. The indexes of \
      typed maps are left empty, and the application builds them again when it declares them.

      A reported range includes its start and not its end. \\x00 after a key means just after \
      that key.
        lost            Rows may be missing. Those that are there are right.
        possibly stale  Rows may also be older, be back after a delete, or lack merge operands.

      What damage costs:
        - A table's header, index, filter or summary: nothing, unless the summary held range \
      deletes.
        - A data block: the keys between its neighbours.
        - A long or separated value: that key. Several in one file are reported as one range.
        - A missing table: its key range. After a crash this can look like damage to the \
      manifest.
        - A log: any key may be stale. Later records are kept, so the state may never have \
      existed.
        - The manifest: any key may be stale, and a keyspace with no readable row is gone.

      Without the manifest, the options, mergers and clock are no longer recorded, and rows whose \
      keyspace nothing names go to one called unknown-*. A torn tail with no sound record is \
      dropped, and is not reported. The records of a file that ends in .dropped are added as \
      newer than what the open replayed, and older than all later writes. Every key is then \
      possibly stale.

      With --json the report has keys by keyspace, damage as text, may_lack_keyspaces, and \
      ranges. Each range has keyspace, fate, file, and from and until in hexadecimal. An until of \
      null means no end.\
      """,
      "%nExample:",
      "  varve salvage data rescued"
    })
final class SalvageCommand implements Callable<Integer> {
  @Mixin private Notation notation = new Notation();
  @Mixin private JsonOption json = new JsonOption();
  @Mixin private StoreArgument directory = new StoreArgument();

  @Parameters(index = "1", paramLabel = "NEW", description = "A folder that is missing or empty.")
  private Path target = Path.of("");

  @Override
  public Integer call() throws IOException {
    PathChecks.requireFolder(directory.path(), "store");
    PathChecks.requireNewAndOutside(target, directory.path());
    FileTools tools = new FileTools(directory.options().budget());
    SalvageReport report = salvage(tools);
    json.print(toJson(report), describe(report));
    return ExitCode.OK;
  }

  /** The files of a store that is in use come and go, so it is salvaged from a checkpoint. */
  private SalvageReport salvage(FileTools tools) throws IOException {
    try {
      return directory.use(() -> tools.salvage(directory.path(), target));
    } catch (StoreLockedException inUse) {
      Path copy =
          target.toAbsolutePath().normalize().resolveSibling("varve-salvage-" + UUID.randomUUID());
      try {
        try (Store store = directory.openReadOnly()) {
          store.checkpoint(copy);
        }
        return tools.salvage(copy, target).about(copy, directory.path());
      } finally {
        FileUtils.deleteQuietly(copy.toFile());
      }
    }
  }

  private static String nameOf(SalvageReport.Fate fate) {
    return fate.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private String describe(SalvageReport report) {
    StringJoiner lines = new StringJoiner("\n");
    report.damage().forEach(lines::add);
    report
        .keysByKeyspace()
        .forEach(
            (name, keys) -> lines.add("saved: " + Messages.count(keys, "key") + " in " + name));
    for (SalvageReport.Doubt doubt : report.doubts()) {
      lines.add(
          "%s: %s in %s (%s)"
              .formatted(
                  nameOf(doubt.fate()).replace('-', ' '),
                  describe(doubt.keys()),
                  doubt.keyspace(),
                  doubt.file().getFileName()));
    }
    if (report.mayLackKeyspaces()) {
      lines.add("possibly lost: whole keyspaces, since the manifest is in doubt");
    } else if (report.doubts().isEmpty()) {
      lines.add("nothing is lost");
    }
    return lines.toString();
  }

  private String describe(KeyRange keys) {
    return (keys.hasStart() || keys.hasLimit() ? "keys" : "any key")
        + (keys.hasStart() ? " from " + notation.quote(keys.start().toBytes()) : "")
        + (keys.hasLimit() ? " until " + notation.quote(keys.limit().toBytes()) : "");
  }

  /** Always in hexadecimal: a report of damage must not fail on a key that is not text. */
  private static Fields toJson(SalvageReport report) {
    List<Fields> ranges =
        report.doubts().stream()
            .map(doubt ->
                new Fields()
                    .with("keyspace", doubt.keyspace())
                    .with("fate", nameOf(doubt.fate()))
                    .with("from", LdbText.hex(doubt.keys().start().toBytes()))
                    .with(
                        "until",
                        doubt.keys().hasLimit()
                            ? LdbText.hex(doubt.keys().limit().toBytes())
                            : null)
                    .with("file", doubt.file().toString()))
            .toList();
    return new Fields()
        .with("keys", report.keysByKeyspace())
        .with("damage", report.damage())
        .with("ranges", ranges)
        .with("may_lack_keyspaces", report.mayLackKeyspaces());
  }
}
