/**
 * Cost models: what a tree of some shape should cost, worked out without running it.
 *
 * <h2>Assumptions</h2>
 *
 * <p>Keys are overwritten uniformly at random. Skewed overwrites die in upper levels and cost less.
 * Deletes and inserts are not modelled. The sizes of levels and filters come from the engine's
 * code.
 *
 * <ul>
 *   <li>After x times the keys in overwrites, a merged run holds 1 - exp(-x) of the keys.
 *   <li>A level passes down its densest key range, which is twice as dense as its average. So a
 *       leveled level beneath it writes about half its fanout for each byte that arrives.
 *   <li>A tiered level writes an arrival once, and again if it has too many runs before it is
 *       nearly full.
 *   <li>A separated value is written once. It is copied when its file is the oldest and the garbage
 *       passes the threshold.
 *   <li>The cache holds indexes and filters in up to half its size, and then the blocks that the
 *       latest requests touched. The real cache holds single rows too when gets are skewed.
 *   <li>A read takes the time of the device, the kernel and the engine. The bytes of the log and of
 *       compaction are divided by the bandwidth. Neither the device nor the CPUs saturate.
 * </ul>
 *
 * <h2>Accuracy</h2>
 *
 * <p>{@code WriteModelTest} holds writing to within 25% of a small real store, and space to within
 * 15%. No test holds reads or QPS to a measurement.
 *
 * <ul>
 *   <li>At a size where a level is about to be added, the engine and the model may disagree on
 *       whether it is there. Writing can then be off by a third.
 *   <li>The adaptive layout is predicted as the hybrid one, without the merges that seeks cause.
 *   <li>Writing flat out assumes one writer beside one thread of compaction.
 *   <li>With separated values the model overstates space by about a tenth, and can overstate
 *       writing by half.
 * </ul>
 *
 * <h2>Published models</h2>
 *
 * <p>{@link dev.varve.planner.LevelCost}, {@link dev.varve.planner.SearchCost}, {@link
 * dev.varve.planner.MergeCost}, {@link dev.varve.planner.IoLatency} and {@link
 * dev.varve.planner.ValueLog} are models from the blog Small Datum. {@code PublishedFiguresTest}
 * computes the figures that were published with them.
 */
@NullMarked
package dev.varve.planner;

import org.jspecify.annotations.NullMarked;
