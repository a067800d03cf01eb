package dev.varve.planner;

import java.util.List;

/**
 * What a design should cost, once compaction has settled.
 *
 * @param writeAmp table and blob bytes written, over the bytes of keys and values
 * @param spaceAmp the size on disk over that of the live data alone, on average over time
 * @param peakSpaceAmp the same when every level is as full as it gets
 * @param cacheAmp the share of the data that must be in memory for a get to need at most one read
 * @param runs the sorted runs over a key, on average
 * @param readsPerGet reads from the device
 * @param ioBoundQps requests of the mix in a second, if only the engine's cache spares the device
 */
public record Prediction(
    Design design,
    double writeAmp,
    double spaceAmp,
    double peakSpaceAmp,
    double cacheAmp,
    double runs,
    double comparisonsPerGet,
    double probesPerGet,
    double readsPerGet,
    double comparisonsPerSeek,
    double probesPerSeek,
    double readsPerSeek,
    double ioBoundQps,
    List<LevelLoad> levels) {
  /** The length of the range that follows a seek. */
  public static final int ROWS_PER_SEEK = 10;

  public static Prediction of(Profile profile, Design design, Mix mix, Machine machine) {
    WriteModel writes = new WriteModel(profile, design);
    ReadModel reads = new ReadModel(profile, design, mix, writes.levels());
    SearchCost search = reads.searchCost();
    double readsPerGet = reads.readsPerGet();
    double readsPerSeek = reads.readsPerSeek(ROWS_PER_SEEK);
    return new Prediction(
        design,
        writes.writeAmplification(),
        writes.spaceAmplification(),
        writes.peakSpaceAmplification(),
        reads.cacheAmplification(),
        writes.levels().stream().mapToDouble(LevelLoad::runs).sum(),
        search.getComparisons(),
        search.getProbes(),
        readsPerGet,
        search.seekComparisons(),
        0, // A filter knows nothing of ranges.
        readsPerSeek,
        machine.queriesPerSecond(
            mix.gets() * readsPerGet + mix.seeks() * readsPerSeek,
            mix.puts() * writes.deviceBytesPerPut()),
        writes.levels());
  }
}
