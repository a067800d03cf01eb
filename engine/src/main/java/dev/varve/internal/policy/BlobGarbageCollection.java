package dev.varve.internal.policy;

import dev.varve.internal.version.BlobFiles;
import dev.varve.internal.version.Run;
import dev.varve.internal.version.TableInfo;
import dev.varve.internal.version.Tree;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One round of garbage collection: the blob files whose live values are being copied to new ones.
 * Every compaction copies the values that it meets in these files. A file is deleted once the last
 * table that refers to it has been rewritten.
 *
 * @param freedPerLiveByte the ratio of garbage to live bytes in the files when they were chosen
 */
public record BlobGarbageCollection(Set<Long> files, double freedPerLiveByte) {
  public static final BlobGarbageCollection NONE = new BlobGarbageCollection(Set.of(), 0);

  /** One round frees at least this part of the garbage that is allowed. */
  private static final double ROUND_SHARE = 0.25;

  /**
   * A table refers to at most about this many blob files, at 20 bytes of heap each. For 10 TB of
   * values in 800 tables that is 8 MB. Without a bound it grows with the square of the data.
   */
  private static final int MAX_FILES_PER_TABLE = 512;

  /**
   * Returns this round if it still has files left. Otherwise it starts the next round, if the
   * garbage has passed the threshold.
   */
  public BlobGarbageCollection next(TreeShape shape, BlobFiles blobs) {
    Set<Long> left = files.stream().filter(blobs::contains).collect(Collectors.toUnmodifiableSet());
    if (!left.isEmpty()) {
      return new BlobGarbageCollection(left, freedPerLiveByte);
    }
    double threshold = shape.options().garbageThreshold();
    double allowed = allowedGarbageBytes(shape, blobs);
    if (blobs.garbageBytes() <= allowed) {
      return NONE;
    }
    // A round may rewrite every table, so it should free more than they hold.
    long tableBytes = shape.tree().totals().bytes();
    double wanted = Math.max(ROUND_SHARE * allowed, (double) tableBytes);
    Set<Long> chosen = new HashSet<>();
    long freed = 0;
    long live = 0;
    for (BlobFiles.Usage file : blobs.emptiestFirst()) {
      if (!chosen.isEmpty() && (freed >= wanted || file.garbageShare() < threshold)) {
        break;
      }
      chosen.add(file.info().number());
      freed += file.garbageBytes();
      live += file.liveBytes();
    }
    return new BlobGarbageCollection(Set.copyOf(chosen), (double) freed / live);
  }

  /** Rewrites the deepest table that still refers to one of the files. It may walk all tables. */
  public Optional<Plan> choose(Tree tree, Predicate<Plan> canStart) {
    for (int level = Ladder.LAST_LEVEL; level >= 0 && !files.isEmpty(); level--) {
      for (Run run : tree.level(level)) {
        for (TableInfo table : run.tables()) {
          Plan plan =
              bytesIn(table) > 0
                  ? Plan.inPlace(level, run.id(), List.of(table), Plan.Action.MERGE)
                  : null;
          if (plan != null && canStart.test(plan)) {
            return Optional.of(plan);
          }
        }
      }
    }
    return Optional.empty();
  }

  /**
   * The blob files whose values a plan copies. If its outputs could refer to too many files, the
   * values of the least used files are copied too. The copies are in key order, so each table
   * refers to few files afterwards.
   */
  public Set<Long> filesToCopy(Plan plan) {
    int perOutput =
        plan.inputs().stream()
            .mapToInt(run ->
                run.tables().stream()
                    .mapToInt(it -> it.properties().blobs().size())
                    .max()
                    .orElse(0))
            .sum();
    if (perOutput <= MAX_FILES_PER_TABLE) {
      return files;
    }
    Map<Long, Long> bytesByFile = new TreeMap<>();
    plan.tables().forEach(table -> table.properties().blobs().addTo(bytesByFile, 1));
    Stream<Long> thin =
        bytesByFile.size() <= MAX_FILES_PER_TABLE
            ? Stream.empty()
            : bytesByFile.keySet().stream()
                .sorted(Comparator.comparing(bytesByFile::get).reversed())
                .skip(MAX_FILES_PER_TABLE / 2);
    return Stream.concat(files.stream(), thin).collect(Collectors.toUnmodifiableSet());
  }

  /** The garbage beyond the threshold, minus credit for the values that have been copied so far. */
  public double debtBytes(TreeShape shape, BlobFiles blobs) {
    double debt = blobs.garbageBytes() + hiddenBytes(shape) - allowedGarbageBytes(shape, blobs);
    for (long number : files) {
      BlobFiles.Usage file = blobs.byNumber().get(number);
      debt += file == null ? 0 : freedPerLiveByte * file.liveBytes() - file.garbageBytes();
    }
    return debt;
  }

  /** The debt that may run up before writes are slowed. */
  public static double allowanceBytes(TreeShape shape, BlobFiles blobs) {
    return 2 * ROUND_SHARE * allowedGarbageBytes(shape, blobs);
  }

  /** How much of the debt a plan will have paid when it is done. */
  public double paidBy(Plan plan) {
    return freedPerLiveByte * plan.tables().stream().mapToLong(this::bytesIn).sum();
  }

  /**
   * Estimates the garbage that does not show yet. An overwritten value becomes garbage only when
   * compaction merges the two rows, which happens in bursts. To smooth that, separated values in
   * the upper levels count as garbage as far as they exceed those levels' usual share.
   */
  private static double hiddenBytes(TreeShape shape) {
    Tree tree = shape.tree();
    Ladder ladder = shape.ladder();
    double all = (double) tree.totals().blobBytes();
    double last =
        tree.level(Ladder.LAST_LEVEL).stream()
            .mapToLong(run -> run.totalBytes() - run.bytes())
            .sum();
    double capacities = ladder.rungs().stream().mapToDouble(Ladder.Rung::capacityBytes).sum();
    return all - last * capacities / Math.max(1, ladder.last().capacityBytes());
  }

  private static double allowedGarbageBytes(TreeShape shape, BlobFiles blobs) {
    double threshold = shape.options().garbageThreshold();
    return threshold / (1 - threshold) * (blobs.fileBytes() - blobs.garbageBytes());
  }

  private long bytesIn(TableInfo table) {
    return files.stream().mapToLong(table.properties().blobs()::bytesIn).sum();
  }
}
