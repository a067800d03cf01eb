package dev.varve.planner;

/** Figures that the engine keeps private and the model needs. A test holds each to its original. */
final class EngineConstants {
  /** From this fill the policy drains a level that has too many runs, and merges no more. */
  static final double NEARLY_FULL = 0.75;

  /** The least part of the allowed garbage that one round of collecting blobs frees. */
  static final double ROUND_SHARE = 0.25;

  /** What an index holds for a block, beside its key. */
  static final int BLOCK_POINTER_BYTES = 12;

  /** What a table holds in place of a separated value. */
  static final int BLOB_POINTER_BYTES = 24;

  private EngineConstants() {}
}
