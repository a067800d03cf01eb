package dev.varve.streams.differential;

/** One thing that happens to the application. */
sealed interface Step {
  /** A record, which is a tombstone if it has no value. */
  record Input(String topic, String key, String value, long time) implements Step {
    @Override
    public String toString() {
      return "input on %s of %s=%s at %d".formatted(topic, Text.of(key), Text.of(value), time);
    }
  }

  record Commit() implements Step {}

  /** Interactive queries of each store, about times near {@code now}. */
  record Query(long seed, long now) implements Step {}

  /** A clean close, and a start with these settings. */
  record Restart(State state, Settings settings) implements Step {}

  /** What a restart finds. */
  enum State {
    KEPT,
    /** The stores are kept, and the new retention changes the length of their segments. */
    RESEGMENTED,
    /** The task's folder is gone, so the stores restore from their changelogs. */
    LOST
  }
}
