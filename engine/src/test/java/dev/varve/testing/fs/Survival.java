package dev.varve.testing.fs;

import java.util.List;
import java.util.random.RandomGenerator;

/** Which unsynced sectors, size changes and directory operations outlast a power loss. */
public enum Survival {
  NONE,
  ALL,
  /** Any subset. A sector or size that changed several times may keep any of its values. */
  RANDOM;

  <T> T choose(T durable, List<T> unsynced, RandomGenerator random) {
    int kept =
        switch (this) {
          case NONE -> 0;
          case ALL -> unsynced.size();
          // The newest gets half of the chances, or a long history would never survive whole.
          case RANDOM ->
              unsynced.isEmpty() || random.nextBoolean()
                  ? unsynced.size()
                  : random.nextInt(unsynced.size());
        };
    return kept == 0 ? durable : unsynced.get(kept - 1);
  }

  boolean keeps(RandomGenerator random) {
    return choose(false, List.of(true), random);
  }
}
