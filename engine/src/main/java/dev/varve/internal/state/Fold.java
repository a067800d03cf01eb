package dev.varve.internal.state;

import org.jspecify.annotations.Nullable;

/**
 * The merged value of a key as of one of its operands. No write or compaction changes that value,
 * so a fold never has to be invalidated. It is valid for readers whose time is at least {@code
 * latestExpired} and before {@code earliestExpiry}.
 *
 * @param value null if the key is absent; nobody changes the array
 * @param expiresAt when the last of the parts that count expires
 * @param isUniform whether all parts that count expire together
 * @param latestExpired the latest expiry of what was left out; the least long for none
 * @param earliestExpiry the first expiry of what was merged
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Fold(
    byte @Nullable [] value,
    long expiresAt,
    boolean isUniform,
    long latestExpired,
    long earliestExpiry) {
  public int length() {
    return value == null ? 0 : value.length;
  }
}
