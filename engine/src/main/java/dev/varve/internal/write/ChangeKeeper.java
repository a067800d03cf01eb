package dev.varve.internal.write;

import dev.varve.internal.io.FileCopies;
import dev.varve.internal.io.Resync;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.io.StoreDirectory.Numbered;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.state.Installer;
import dev.varve.internal.state.Views;
import dev.varve.internal.table.TableContext;
import dev.varve.internal.version.Edit;
import dev.varve.internal.version.KeptChanges;
import dev.varve.internal.version.TableInfo;
import dev.varve.internal.version.Version;
import dev.varve.io.FileSystem;
import dev.varve.io.OpenFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Keeps logs and ingested tables for the change feed, by linking them under second names. A write
 * therefore costs no second copy. The edits that this returns own those files.
 */
public final class ChangeKeeper {
  private final StoreDirectory directory;
  private final PagePool pool;
  private final Views views;
  private final Installer installer;

  ChangeKeeper(TableContext files, Views views, Installer installer) {
    this.directory = files.directory();
    this.pool = files.pool();
    this.views = views;
    this.installer = installer;
  }

  /** False until the manifest records the retention, since drops before that were not kept. */
  public boolean isOn() {
    return views.current().version().kept().isOn() && installer.retentionBytes() > 0;
  }

  /** Keeps a table that is about to be ingested, and returns it under its second name. */
  public TableInfo keep(TableInfo table) throws IOException {
    TableInfo kept = table.asFile(directory.newFileNumber(), table.fileBytes(), 0);
    link(
        directory.file(Numbered.TABLE, table.number()), KeptChanges.fileOf(kept).pathIn(directory));
    return kept;
  }

  /**
   * Keeps the logs that a flush is about to replace.
   *
   * @param ends the length of the records in each log, where it is known
   */
  Edit keepLogs(Edit.Flushed next, Map<Long, Long> ends, boolean mayBeUnsynced) throws IOException {
    Version version = views.current().version();
    Edit.Flushed flushed = version.flushed();
    if (next.lastSequence() == flushed.lastSequence()) {
      return Edit.of();
    }
    List<KeptChanges.Log> logs = new ArrayList<>();
    List<Path> links = new ArrayList<>();
    try {
      for (long log = flushed.firstLog(); log != Version.NO_LOG && log < next.firstLog(); log++) {
        Path original = directory.file(Numbered.LOG, log);
        if (directory.fileSystem().kind(original) != FileSystem.Kind.MISSING) {
          Long end = ends.get(log);
          logs.add(
              new KeptChanges.Log(
                  log,
                  directory.newFileNumber(),
                  LogFormat.salt(version.identity().storeId(), log),
                  end != null ? end : sizeOf(original)));
          links.add(KeptChanges.fileOf(logs.getLast()).pathIn(directory));
          link(original, links.getLast());
          if (mayBeUnsynced) {
            Resync.run(directory.fileSystem(), links.getLast(), pool);
          }
        }
      }
    } catch (Throwable e) {
      links.forEach(directory::discard);
      throw e;
    }
    KeptChanges.Segment segment =
        new KeptChanges.Segment(flushed.lastSequence(), next.lastSequence(), List.copyOf(logs));
    return Edit.of(new Edit.Keep(List.of(segment), List.of()));
  }

  /** Gives back the zeros at the end of those logs, once nothing appends to them. */
  void trim(Edit kept) {
    for (Edit.Keep keep : kept.all(Edit.Keep.class)) {
      for (KeptChanges.File log : KeptChanges.filesOf(keep.segments(), List.of()).toList()) {
        try (OpenFile file =
            directory.fileSystem().open(log.pathIn(directory), FileSystem.Mode.WRITE)) {
          if (file.size() > log.bytes()) {
            file.truncate(log.bytes());
          }
        } catch (IOException onlyCostsSpace) {
          // At most 4 MiB for a log.
        }
      }
    }
  }

  private void link(Path original, Path link) throws IOException {
    try {
      FileCopies.linkOrCopy(directory, original, directory, link, pool);
    } catch (Throwable e) {
      directory.discard(link);
      throw e;
    }
  }

  private long sizeOf(Path path) throws IOException {
    try (OpenFile file = directory.fileSystem().open(path, FileSystem.Mode.READ)) {
      return file.size();
    }
  }
}
