/**
 * The benchmark lab. A run starts in {@link dev.varve.bench.run.Coordinator}.
 *
 * <ul>
 *   <li>{@code suite} and {@code workload} declare what runs: configurations, steps and findings,
 *       and their rows and requests.
 *   <li>{@code run} is the command's own JVM. It starts one JVM for each engine and gives out
 *       turns.
 *   <li>{@code worker}, {@code meter} and {@code count} run in an engine's JVM. They time a turn,
 *       read its costs and count its comparisons.
 *   <li>{@code engine} has the adapters and each engine's set-up.
 *   <li>{@code report}, {@code compare} and {@code text} give verdicts, write results and compare
 *       runs.
 *   <li>{@code jmh} and {@code dbbench} implement {@code varve jmh} and {@code varve db_bench}.
 * </ul>
 */
@NullMarked
package dev.varve.bench;

import org.jspecify.annotations.NullMarked;
