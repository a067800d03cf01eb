package dev.varve.internal.version;

import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.io.FileName;
import dev.varve.internal.io.StoreDirectory;
import java.nio.file.Path;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The commits that a store keeps for its change feed. Each commit starts with the sequence number
 * after the last of the one before.
 *
 * <p>No edit names the commits to forget. After each {@link Edit.Keep} or {@link Edit.Retention},
 * the oldest segments are dropped, with the unlogged commits up to their end, for as long as the
 * remaining files fill the retention or the lists have more than {@link #MAX_ENTRIES} items. The
 * last segment always stays. A segment that does not start where the last one ended replaces all
 * before it. This rule is part of the format.
 *
 * @param segments one for each flush, from the oldest and with no gap
 * @param commits the commits that are in no log, in order
 * @param bytes the size of their files
 */
public record KeptChanges(
    long retentionBytes, List<Segment> segments, List<Unlogged> commits, long bytes) {
  public static final KeptChanges NONE = new KeptChanges(0, List.of(), List.of(), 0);

  /**
   * Bounds the lists, since the manifest holds them whole and each edit that adds an item copies
   * them.
   */
  public static final int MAX_ENTRIES = 16_384;

  /**
   * The logs of one flush, which hold the commits after one sequence number and up to another. Any
   * later batches in those logs never took effect.
   */
  public record Segment(long after, long last, List<Log> logs) {}

  /** A log that has been given a second name, with a number from the counter of tables. */
  public record Log(long log, long number, long salt, long bytes) {}

  /**
   * A commit that is in no log: a drop, an ingest, or range deletes on a full disk. If a log has a
   * batch with the same sequence number, that batch failed, and this commit counts.
   */
  public record Unlogged(long first, long last, List<Part> parts) {}

  /**
   * What such a commit did to one keyspace.
   *
   * @param tables those of an ingest, under their second names and from the oldest
   */
  public record Part(int kind, int keyspace, String name, KeyRange range, List<TableInfo> tables) {
    public static final int DROP = 1;
    public static final int INGEST = 2;
    public static final int DELETE_RANGE = 3;
  }

  /** A file that holds kept commits. */
  public record File(long number, long salt, long bytes) {
    public FileName nameIn(StoreDirectory directory) {
      return directory.names().marked(StoreDirectory.Numbered.CHANGES, number, salt);
    }

    public Path pathIn(StoreDirectory directory) {
      return directory.file(nameIn(directory));
    }
  }

  public static File fileOf(Log log) {
    return new File(log.number(), log.salt(), log.bytes());
  }

  public static File fileOf(TableInfo table) {
    return new File(table.number(), table.salt(), table.fileBytes());
  }

  public static Stream<File> filesOf(List<Segment> segments, List<Unlogged> commits) {
    return Stream.concat(
        segments.stream().flatMap(it -> it.logs().stream()).map(KeptChanges::fileOf),
        commits.stream()
            .flatMap(it -> it.parts().stream())
            .flatMap(it -> it.tables().stream())
            .map(KeptChanges::fileOf));
  }

  public Stream<File> files() {
    return filesOf(segments, commits);
  }

  public boolean isOn() {
    return retentionBytes > 0;
  }

  /** All commits after this sequence number are kept, or are in the logs. */
  public long start(Edit.Flushed flushed) {
    return segments.isEmpty() || segments.getLast().last() != flushed.lastSequence()
        ? flushed.lastSequence()
        : segments.getFirst().after();
  }

  /** The segment that has a sequence number, if there is one. */
  public @Nullable Segment segmentOf(long sequence) {
    Segment next = firstEndingFrom(segments, Segment::last, sequence);
    return next != null && next.after() < sequence ? next : null;
  }

  /** The first unlogged commit that has this sequence number or a later one. */
  public @Nullable Unlogged commitFrom(long sequence) {
    return firstEndingFrom(commits, Unlogged::last, sequence);
  }

  KeptChanges withRetention(long newBytes) {
    return newBytes == 0 ? NONE : new KeptChanges(newBytes, segments, commits, bytes).trimmed();
  }

  KeptChanges with(Edit.Keep more) {
    boolean joins =
        segments.isEmpty()
            || more.segments().isEmpty()
            || segments.getLast().last() == more.segments().getFirst().after();
    return !isOn()
        ? this
        : new KeptChanges(
                retentionBytes,
                Stream.concat(joins ? segments.stream() : Stream.empty(), more.segments().stream())
                    .toList(),
                Stream.concat(commits.stream(), more.commits().stream()).toList(),
                bytes
                    + bytesOf(more.segments(), more.commits())
                    - (joins ? 0 : bytesOf(segments, List.of())))
            .trimmed();
  }

  /** Without the unlogged commits after a sequence number, which never took effect. */
  KeptChanges upTo(long sequence) {
    List<Unlogged> valid = commits.stream().filter(it -> it.last() <= sequence).toList();
    return new KeptChanges(retentionBytes, segments, valid, bytesOf(segments, valid));
  }

  /** Drops the oldest segments for as long as the rest fill the retention. */
  private KeptChanges trimmed() {
    long left = bytes;
    int segment = 0;
    int commit = 0;
    for (; segment < segments.size() - 1; segment++) {
      int end = commit;
      while (end < commits.size() && commits.get(end).last() <= segments.get(segment).last()) {
        end++;
      }
      long oldest = bytesOf(segments.subList(segment, segment + 1), commits.subList(commit, end));
      if (left - oldest < retentionBytes
          && segments.size() - segment + commits.size() - commit <= MAX_ENTRIES) {
        break;
      }
      commit = end;
      left -= oldest;
    }
    return new KeptChanges(
        retentionBytes,
        List.copyOf(segments.subList(segment, segments.size())),
        List.copyOf(commits.subList(commit, commits.size())),
        left);
  }

  private static long bytesOf(List<Segment> segments, List<Unlogged> commits) {
    return filesOf(segments, commits).mapToLong(File::bytes).sum();
  }

  private static <T> @Nullable T firstEndingFrom(
      List<T> inOrder, ToLongFunction<T> last, long sequence) {
    int low = 0;
    for (int high = inOrder.size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (last.applyAsLong(inOrder.get(middle)) < sequence) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low < inOrder.size() ? inOrder.get(low) : null;
  }
}
