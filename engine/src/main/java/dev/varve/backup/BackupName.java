package dev.varve.backup;

import java.util.HexFormat;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What names a backup's two files in a repository.
 *
 * @param token random, so that no two takes ever write the same file
 */
record BackupName(long id, long token) {
  /** Null for a name that no repository gives. */
  static @Nullable BackupName parse(String stem) {
    if (!stem.matches("[0-9]{6,18}-[0-9a-f]{16}")) {
      return null;
    }
    int dash = stem.indexOf('-');
    return new BackupName(
        Long.parseLong(stem.substring(0, dash)),
        HexFormat.fromHexDigitsToLong(stem.substring(dash + 1)));
  }

  @Override
  public String toString() {
    return String.format(Locale.ROOT, "%06d-%016x", id, token);
  }
}
