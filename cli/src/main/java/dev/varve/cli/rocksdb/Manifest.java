package dev.varve.cli.rocksdb;

import static dev.varve.cli.rocksdb.RecordFile.varint;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Consumer;

/** What a manifest says of the logs. Those fields lead each edit, so the rest is not decoded. */
final class Manifest {
  private static final int COMPARATOR = 1;
  private static final int LOG_NUMBER = 2;
  private static final int NEXT_FILE_NUMBER = 3;
  private static final int LAST_SEQUENCE = 4;
  private static final int PREVIOUS_LOG_NUMBER = 9;
  private static final int OLDEST_LOG_TO_KEEP = 10;
  private static final int MAX_COLUMN_FAMILY = 203;
  private static final int DATABASE_ID = 8193;

  private final Path path;
  private final long number;
  private final NavigableSet<Long> namedLogs = new TreeSet<>();
  private long firstUnusedNumber;
  private long logOfOpen;
  private long oldestLog;
  private long lastSequence;

  Manifest(Path folder, Consumer<String> losses) throws IOException {
    String name = Files.readString(folder.resolve("CURRENT"), ISO_8859_1).strip();
    if (!name.matches("MANIFEST-\\d{1,18}")) {
      throw new IllegalStateException(folder.resolve("CURRENT") + " names no manifest");
    }
    path = folder.resolve(name);
    number = Long.parseLong(name.substring(name.indexOf('-') + 1));
    try {
      RecordFile.read(path, number, this::readEdit);
    } catch (RecordFile.NotWholeException e) {
      losses.accept(String.valueOf(e.getMessage()));
    }
  }

  Path path() {
    return path;
  }

  /** Logs below this number hold nothing that is needed. Old versions leave it at zero. */
  long oldestLog() {
    return oldestLog;
  }

  /** No table has a later write. */
  long lastSequence() {
    return lastSequence;
  }

  /**
   * Says which log the database must have had, and has not. Only numbers above the manifest's own
   * are sure to be logs: a recovery records a number that no file has.
   */
  Optional<String> missingFrom(NavigableSet<Long> logs) {
    long newestNamed = namedLogs.isEmpty() ? 0 : namedLogs.last();
    long oldestSure = oldestLog > 0 ? oldestLog : newestNamed;
    // The log of the last open has the next number, or in old versions the one after.
    if (oldestSure <= number && logs.first() > firstUnusedNumber + 1) {
      return Optional.of("a log before %06d.log is missing".formatted(logs.first()));
    }
    return namedLogs.tailSet(Math.max(oldestSure, number + 1)).stream()
        .filter(log -> !logs.contains(log))
        .findFirst()
        .map("the log %06d.log is missing"::formatted);
  }

  private void readEdit(InputStream record) throws IOException {
    PushbackInputStream edit = new PushbackInputStream(record);
    long log = 0;
    for (int next = edit.read(); next >= 0; next = edit.read()) {
      edit.unread(next);
      switch ((int) varint(edit)) {
        case COMPARATOR, DATABASE_ID -> edit.skipNBytes(varint(edit));
        case PREVIOUS_LOG_NUMBER, MAX_COLUMN_FAMILY -> varint(edit);
        case LOG_NUMBER -> {
          log = varint(edit);
          namedLogs.add(log);
        }
        case LAST_SEQUENCE -> lastSequence = Math.max(lastSequence, varint(edit));
        case NEXT_FILE_NUMBER -> {
          long unused = varint(edit);
          // Old versions end an open with one edit for each family, all naming the same log.
          if (firstUnusedNumber == 0 || (log > 0 && log == logOfOpen)) {
            firstUnusedNumber = unused;
            logOfOpen = log;
          }
        }
        case OLDEST_LOG_TO_KEEP -> {
          oldestLog = Math.max(oldestLog, varint(edit));
          namedLogs.add(oldestLog);
        }
        default -> {
          return;
        }
      }
    }
  }
}
