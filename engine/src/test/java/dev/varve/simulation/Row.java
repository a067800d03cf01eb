package dev.varve.simulation;

import dev.varve.Entry;
import dev.varve.internal.entry.Expiry;
import java.time.Instant;

/** A value or an operand, and when it expires. */
record Row(String value, long expiresAt) {
  static Row of(Entry entry) {
    return new Row(
        Text.of(entry.value()), entry.expiresAt().map(Instant::toEpochMilli).orElse(Expiry.NEVER));
  }

  static String valueOf(Row row) {
    return row == null ? null : row.value;
  }

  boolean expires() {
    return expiresAt != Expiry.NEVER;
  }

  boolean isLiveAt(long now) {
    return now < expiresAt;
  }

  Instant instant() {
    return Instant.ofEpochMilli(expiresAt);
  }

  @Override
  public String toString() {
    return Text.show(value) + (expires() ? " until " + expiresAt : "");
  }
}
