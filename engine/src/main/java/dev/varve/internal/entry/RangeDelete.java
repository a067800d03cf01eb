package dev.varve.internal.entry;

/** Hides every entry in a range that is older than a sequence number. */
public record RangeDelete(KeyRange range, long sequence) {}
