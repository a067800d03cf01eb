package dev.varve.internal.table;

import dev.varve.error.CorruptionException;
import dev.varve.internal.entry.Fragments;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyHash;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.io.Failures;
import dev.varve.internal.io.Transfers;
import dev.varve.internal.version.TableInfo;
import dev.varve.io.FileSystem;
import dev.varve.options.ReadMode;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Reads every byte of a table from its file, and checks it against what the manifest says. */
public final class TableCheck {

  private final TableContext context;
  private final Table table;
  private final Runnable checkWanted;

  private TableCheck(TableContext context, Table table, Runnable checkWanted) {
    this.context = context;
    this.table = table;
    this.checkWanted = checkWanted;
  }

  /** Throws on damage. {@code checkWanted} runs now and then, and may throw to give up. */
  public static void verify(TableContext context, Table live, Runnable checkWanted) {
    verify(context, live, checkWanted, table -> table.frames().checkAll(checkWanted));
  }

  /**
   * Like {@link #verify}, but reads the frames from the device, since the page cache may hide
   * damage.
   */
  public static void verifyOnDevice(TableContext context, Table live, Runnable checkWanted) {
    verify(
        context,
        live,
        checkWanted,
        table ->
            checkOnDevice(
                context,
                table,
                direct -> new FrameReader(direct, table.info(), ReadMode.DIRECT),
                checkWanted));
  }

  /**
   * Whether a table's readable rows can be trusted. They cannot if the file is missing, or if all
   * its checksums pass and its content is still invalid.
   */
  public static boolean canBeSalvaged(TableContext context, Table live, Runnable checkWanted)
      throws IOException {
    if (context.directory().fileSystem().kind(live.path()) == FileSystem.Kind.MISSING) {
      return false;
    }
    try {
      checkOnDevice(
          context,
          live,
          direct -> new FrameReader(direct, live.info(), ReadMode.DIRECT),
          checkWanted);
    } catch (CorruptionException e) {
      return true;
    }
    try {
      verify(context, live, checkWanted, _ -> {});
      return true;
    } catch (CorruptionException e) {
      return !e.file().equals(live.path());
    }
  }

  /** Checks every frame of a table or blob file, past the page cache. */
  static void checkOnDevice(
      TableContext context,
      LiveFile file,
      Function<TableContext, FrameReader> openDirect,
      Runnable checkWanted) {

    try (FrameReader frames = openDirect.apply(context.withOwnFallback())) {
      // If direct reads are unavailable, this evicts the file from the page cache instead.
      Failures.closeQuietly(Transfers.openUncached(context.directory().fileSystem(), file.path()));
      frames.checkAll(checkWanted);
    } catch (NoSuchFileException e) {
      throw file.frames().damaged(0, "the file is missing");
    } catch (IOException e) {
      throw Failures.of("Could not read " + file.path(), e);
    }
  }

  private static void verify(
      TableContext context, Table live, Runnable checkWanted, Consumer<Table> checkFrames) {
    Table table = live.reopen();
    try {
      checkFrames.accept(table);
      new TableCheck(context, table, checkWanted).checkEntries();
    } finally {
      table.release();
    }
  }

  private void checkEntries() {
    TableInfo info = table.info();
    PropertiesCollector collector = new PropertiesCollector();
    try (CompactionReadahead readahead = CompactionReadahead.followingIndex(context.pool())) {
      RunCursor rows = new RunCursor(context, readahead).open(new TableRun(List.of(table)));
      Key previous = null;
      for (boolean onKey = rows.seek(Key.START); onKey; onKey = rows.next()) {
        checkWanted.run();
        Key key = rows.key();
        if (!info.range().contains(key) || (previous != null && !previous.isBefore(key))) {
          throw rows.damaged("a key is out of order");
        }
        if (!table.mayContain(key, KeyHash.of(key))
            || (table.index().summary().filterPrefixBytes() > 0
                && !table.index().mayHoldRows(new KeyRange(key, key.successor())))) {
          throw rows.damaged("a key is missing from its filter");
        }
        previous = previous == null ? key.copy() : previous.set(key);
        checkVersions(rows, collector);
      }
    }
    Summary summary = table.index().summary();
    Fragments deletes = summary.rangeDeletes();
    if (!collector.total(deletes).matches(info.properties())
        || !summary.info().properties().equals(info.properties())
        || !deletes.clip(info.range()).all().equals(deletes.all())) {
      throw table.frames().damaged(0, "the entries are not those that the manifest records");
    }
  }

  private void checkVersions(RunCursor rows, PropertiesCollector collector) {
    long newer = Long.MAX_VALUE;
    do {
      if (rows.sequence() >= newer) {
        throw rows.damaged("the versions of a key are out of order");
      }
      collector.add(
          rows.key(),
          rows,
          rows.sequence() - table.info().sequenceShift(),
          newer != Long.MAX_VALUE,
          rows.blobPointer(),
          0);
      newer = rows.sequence();
      rows.checkValue();
    } while (rows.older());
  }
}
