package dev.varve.planner;

/**
 * What one level in use holds and writes, on average over time.
 *
 * @param shape the level in a layout's text form
 * @param density its entries over the keys of the store
 * @param runs its sorted runs over a key
 * @param writeAmp its part of the write amplification
 */
public record LevelLoad(
    String shape,
    double bytes,
    double density,
    double runs,
    double filesPerRun,
    double filterBitsPerKey,
    double writeAmp) {
  double runDensity() {
    return Math.min(1, density / runs);
  }
}
