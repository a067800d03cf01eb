package dev.varve.streams;

import org.jspecify.annotations.Nullable;

/** Which rows an open store keeps, and under what keys. Keys are those of the changelog. */
interface Retention {
  /** Keeps every row under its own key. */
  Retention FOR_EVER =
      new Retention() {
        @Override
        public byte[] keyToWrite(byte[] key) {
          return key;
        }

        @Override
        public byte[] keyToRead(byte[] key, long streamTime) {
          return key;
        }

        @Override
        public void advanceTo(byte[] key) {}

        @Override
        public void dropExpired() {}

        @Override
        public long streamTime() {
          return -1;
        }

        @Override
        public long oldestTimeKept() {
          return 0;
        }
      };

  /** The key of its row, or null if that is too old to be kept. */
  byte @Nullable [] keyToWrite(byte[] key);

  /** The key of its row, or null if that has expired by the given time. */
  byte @Nullable [] keyToRead(byte[] key, long streamTime);

  /** Notes a key that was written. */
  void advanceTo(byte[] key);

  /** Cannot be rolled back. */
  void dropExpired();

  /** The latest time of any row so far, or -1. */
  long streamTime();

  /** The time from which rows have not been dropped, though they may have expired. */
  long oldestTimeKept();
}
