package dev.varve.backup;

import dev.varve.internal.store.Environment;
import dev.varve.options.Budget;
import java.nio.file.Path;

/** Lets the tests of other packages restore onto a file system of their own. */
public final class BackupSeams {
  private BackupSeams() {}

  public static void restore(
      Backups backups, Backup backup, Path directory, Environment environment) {
    backups.restore(backup, directory, Budget.ofBytes(16 << 20), environment);
  }
}
