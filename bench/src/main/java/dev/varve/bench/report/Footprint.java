package dev.varve.bench.report;

import dev.varve.bench.engine.Shape;

/**
 * What a store takes on disk after a step.
 *
 * @param peakDiskBytes the most that was seen during the step
 * @param dataBytes the live keys and values before compression
 */
public record Footprint(long diskBytes, long peakDiskBytes, double dataBytes, Shape shape) {}
