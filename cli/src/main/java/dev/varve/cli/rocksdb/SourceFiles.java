package dev.varve.cli.rocksdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the logs and tables of a database, which may lie in other folders. */
final class SourceFiles {
  private static final Pattern TABLE_FOLDER =
      Pattern.compile("(?:SST files in|cf_paths does not yet exist:) (.+?)(?: dir, Total Num.*)?$");

  /** An open names its folders in its first few lines. */
  private static final int HEAD_LINES = 200;

  private final Path folder;
  private final SourceFlags flags;

  SourceFiles(Path folder, SourceFlags flags) {
    this.folder = folder;
    this.flags = flags;
    List<Path> given = new ArrayList<>(flags.tableFolders);
    if (flags.logFolder != null) {
      given.add(flags.logFolder);
    }
    for (Path place : given) {
      if (!Files.isDirectory(place)) {
        throw new IllegalArgumentException(place + ": no such folder");
      }
    }
  }

  /** Those that RocksDB will replay, by number. */
  NavigableMap<Long, Path> logs(OptionsFile recorded, Manifest manifest, Consumer<String> losses)
      throws IOException {
    // A checkpoint or backup has neither file. It leaves out empty logs, and has its own copies of
    // the others although its options name the original's folder.
    boolean wasOpened =
        Files.exists(folder.resolve("LOCK")) || Files.exists(folder.resolve("IDENTITY"));
    // With these options the manifest may be older than the last open, and ahead of the last log.
    boolean namesItsLogs =
        !recorded.isOn("reuse_manifest_on_open")
            && !recorded.isOn("optimize_manifest_for_recovery");
    long oldest = namesItsLogs ? manifest.oldestLog() : 0;
    Path place =
        flags.logFolder != null
            ? flags.logFolder
            : wasOpened ? recordedLogFolder(recorded, oldest) : logFolderOfCopy(recorded, oldest);
    NavigableMap<Long, Path> logs = logsIn(place, oldest);
    if (wasOpened && logs.isEmpty()) {
      losses.accept(
          "found no log of %s in %s (--wal-dir names another place)".formatted(folder, place));
    } else if (wasOpened && namesItsLogs) {
      manifest
          .missingFrom(logs.navigableKeySet())
          .ifPresent(missing -> losses.accept(missing + " from " + place));
    }
    return logs.tailMap(manifest.oldestLog(), true);
  }

  /** Tables and blob files. RocksDB holds each to the size and identity in the manifest. */
  Collection<Path> tables() throws IOException {
    List<Path> places = new ArrayList<>(List.of(folder));
    places.addAll(flags.tableFolders);
    places.addAll(loggedTableFolders());
    Map<Long, Path> tables = new HashMap<>();
    for (Path place : places) {
      NumberedFiles.in(place, "(\\d+)\\.(?:sst|ldb|blob)").forEach(tables::putIfAbsent);
    }
    return tables.values();
  }

  private Path recordedLogFolder(OptionsFile recorded, long oldest) throws IOException {
    Path named = recorded.ofDatabase("wal_dir").map(Path::of).orElse(folder);
    if (isADatabase(named)) {
      return folder;
    } else if (logsIn(folder, oldest).isEmpty()) {
      return named;
    } else if (logsIn(named, oldest).isEmpty()) {
      return folder;
    }
    throw new IllegalArgumentException(
        "there are logs both in %s and in its wal_dir %s; choose with --wal-dir"
            .formatted(folder, named));
  }

  /**
   * A restore puts the logs into the recorded folder, where a checkpoint's original has later ones.
   */
  private Path logFolderOfCopy(OptionsFile recorded, long oldest) throws IOException {
    Path named = recorded.ofDatabase("wal_dir").map(Path::of).orElse(folder);
    if (isADatabase(named)
        || !logsIn(folder, oldest).isEmpty()
        || logsIn(named, oldest).isEmpty()) {
      return folder;
    }
    throw new IllegalArgumentException(
        "%s has no log, but its wal_dir has; give --wal-dir %s if it is a restored backup, or --wal-dir %s if it is a checkpoint"
            .formatted(folder, named, folder));
  }

  /** The options file leaves out {@code db_paths}, but the diagnostic log lists them. */
  private List<Path> loggedTableFolders() throws IOException {
    Path log = folder.resolve("LOG");
    if (!Files.isReadable(log)) {
      return List.of();
    }
    try (BufferedReader lines =
        new BufferedReader(new InputStreamReader(Files.newInputStream(log), UTF_8))) {
      return lines
          .lines()
          .limit(HEAD_LINES)
          .map(TABLE_FOLDER::matcher)
          .filter(Matcher::find)
          .map(line -> Path.of(line.group(1)))
          .filter(place -> !isADatabase(place))
          .toList();
    }
  }

  /** If it is not the source itself, it is the original of a copy, and may have moved on. */
  private static boolean isADatabase(Path place) {
    return Files.exists(place.resolve("CURRENT"));
  }

  private static NavigableMap<Long, Path> logsIn(Path place, long oldest) throws IOException {
    return NumberedFiles.in(place, "(\\d+)\\.log").tailMap(oldest, true);
  }
}
