package dev.varve.internal.rangedel;

import dev.varve.internal.entry.KeyRange;

/** Hides every version in a range that is older than a sequence number. */
public record RangeDelete(KeyRange range, long sequence) {}
