package dev.varve.planner;

import static dev.varve.planner.EngineConstants.BLOCK_POINTER_BYTES;

import dev.varve.planner.SearchCost.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** What gets and seeks of uniformly random keys cost in a tree: its filters, cache and reads. */
final class ReadModel {
  /** A Bloom filter of b bits per key errs at a rate of exp(-b times this). */
  private static final double LN_2_SQUARED = Math.log(2) * Math.log(2);

  /** The runs of a level, and how many of their blocks one request touches. */
  private record Source(Run run, double blocksPerGet) {
    double blocksPerSeek() {
      return run.count();
    }
  }

  private final Profile profile;
  private final Mix mix;
  private final boolean separated;
  private final double rowBytes;
  private final List<Source> sources = new ArrayList<>();
  private final double requestsCached;

  ReadModel(Profile profile, Design design, Mix mix, List<LevelLoad> levels) {
    this.profile = profile;
    this.mix = mix;
    this.separated = design.valueLog() != null;
    this.rowBytes = design.rowBytes(profile);
    double unanswered = 1;
    for (LevelLoad level : levels) {
      Run run = runOf(level);
      double missing =
          Math.pow(1 - Math.min(1, run.count()) * level.runDensity(), Math.max(1, run.count()));
      double blocks = 1 - missing + missing * run.count() * run.falsePositiveRate();
      sources.add(new Source(run, unanswered * blocks));
      unanswered *= missing;
    }
    this.requestsCached =
        Bisection.solve(this::cachedBytes, profile.cacheBytes() - cachedMetadataBytes());
  }

  SearchCost searchCost() {
    return new SearchCost(profile.writesPerFlush(), sources.stream().map(Source::run).toList());
  }

  /**
   * The share of the data that must be in memory for a get to need one read: all indexes, and the
   * filters of all runs but the oldest. With separated values, that read is the value's, and so the
   * tables must be in memory too.
   */
  double cacheAmplification() {
    double bytes = metadataBytes() - filterBytes(sources.getLast().run());
    return (bytes + (separated ? sum(this::rawBytes) : 0)) / profile.dataBytes();
  }

  double readsPerGet() {
    double indexesAndFilters = searchCost().getProbes() + sum(Source::blocksPerGet);
    return sum(source -> source.blocksPerGet() * missRate(source, requestsCached))
        + indexesAndFilters * metadataMissRate()
        + (separated ? 1 : 0);
  }

  /** The rows are taken to lie in the blocks that the seek has read, unless they are separated. */
  double readsPerSeek(int rows) {
    return sum(source ->
        source.blocksPerSeek() * (missRate(source, requestsCached) + metadataMissRate()))
        + (separated ? rows : 0);
  }

  private Run runOf(LevelLoad level) {
    double errors = Math.exp(-level.filterBitsPerKey() * LN_2_SQUARED);
    return new Run(
        level.runs(), level.runDensity() * profile.keys(), level.filesPerRun(), true, errors);
  }

  private static double filterBytes(Run run) {
    double bitsPerKey = -Math.log(run.falsePositiveRate()) / LN_2_SQUARED;
    return run.count() * run.entries() * bitsPerKey / Byte.SIZE;
  }

  private double metadataBytes() {
    double indexRowBytes = profile.keyBytes() + BLOCK_POINTER_BYTES;
    return sum(source -> filterBytes(source.run()) + blocks(source) * indexRowBytes);
  }

  /** Indexes and filters are kept in preference to data, in up to half of the cache. */
  private double cachedMetadataBytes() {
    return Math.min(metadataBytes(), profile.cacheBytes() / 2);
  }

  private double metadataMissRate() {
    return 1 - cachedMetadataBytes() / metadataBytes();
  }

  /** Che's approximation: a cache holds the blocks that the last so many requests touched. */
  private double missRate(Source source, double requests) {
    double touches = mix.gets() * source.blocksPerGet() + mix.seeks() * source.blocksPerSeek();
    // Where nothing is read, the figures are those of the odd get.
    return Math.exp(-requests * (touches > 0 ? touches : source.blocksPerGet()) / blocks(source));
  }

  private double cachedBytes(double requests) {
    return sum(source -> rawBytes(source) * (1 - missRate(source, requests)));
  }

  private double rawBytes(Source source) {
    return source.run().count() * source.run().entries() * rowBytes;
  }

  private double blocks(Source source) {
    return rawBytes(source) / Math.max(rowBytes, profile.tuning().blockBytes());
  }

  private double sum(ToDoubleFunction<Source> figure) {
    return sources.stream().mapToDouble(figure).sum();
  }
}
