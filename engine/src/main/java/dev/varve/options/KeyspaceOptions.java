package dev.varve.options;

import static java.util.Objects.requireNonNull;

import dev.varve.spi.Merger;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one keyspace. Apart from the merger, they may differ from one open to the next.
 */
public final class KeyspaceOptions {
  private static final int MAX_PREFIX_BYTES = 1024;
  private static final KeyspaceOptions DEFAULTS =
      new KeyspaceOptions(Compression.LZ4, null, null, 0);

  private final Compression compression;
  private final @Nullable Tuning tuning;
  private final @Nullable Merger merger;
  private final int filterPrefixBytes;

  private KeyspaceOptions(
      Compression compression,
      @Nullable Tuning tuning,
      @Nullable Merger merger,
      int filterPrefixBytes) {
    this.compression = compression;
    this.tuning = tuning;
    this.merger = merger;
    this.filterPrefixBytes = filterPrefixBytes;
  }

  /** LZ4, the store's tuning, no merger and no prefix filter. */
  public static KeyspaceOptions defaults() {
    return DEFAULTS;
  }

  /** How tables written from now on are compressed. */
  public KeyspaceOptions withCompression(Compression compression) {
    return new KeyspaceOptions(
        requireNonNull(compression, "compression"), tuning, merger, filterPrefixBytes);
  }

  /** Replaces the store's tuning for this keyspace. */
  public KeyspaceOptions withTuning(Tuning tuning) {
    return new KeyspaceOptions(
        compression, requireNonNull(tuning, "tuning"), merger, filterPrefixBytes);
  }

  /**
   * Allows {@code Keyspace.merge}. The store records the merger's name, and from then on refuses
   * another. Opened with none it finds a built-in one by name; otherwise it keeps the operands, and
   * calls that need the merger throw.
   *
   * @throws IllegalArgumentException if the merger's name is empty
   */
  public KeyspaceOptions withMerger(Merger merger) {
    if (merger.name().isEmpty()) {
      throw new IllegalArgumentException("A merger needs a name");
    }
    return new KeyspaceOptions(compression, tuning, merger, filterPrefixBytes);
  }

  /**
   * Adds the first {@code prefixBytes} bytes of each key to the filters of new tables. A cursor
   * whose whole range shares that many bytes then skips the runs that lack them. No result changes.
   *
   * @throws IllegalArgumentException unless the length is from 0, for none, to 1,024
   */
  public KeyspaceOptions withPrefixFilter(int prefixBytes) {
    if (prefixBytes < 0 || prefixBytes > MAX_PREFIX_BYTES) {
      throw new IllegalArgumentException(
          "A filter's prefix must have 0 to " + MAX_PREFIX_BYTES + " bytes, not " + prefixBytes);
    }
    return new KeyspaceOptions(compression, tuning, merger, prefixBytes);
  }

  /** See {@link #withCompression}. */
  public Compression compression() {
    return compression;
  }

  /** The keyspace's own tuning; empty if it uses the store's. */
  public Optional<Tuning> tuning() {
    return Optional.ofNullable(tuning);
  }

  /** See {@link #withMerger}. */
  public Optional<Merger> merger() {
    return Optional.ofNullable(merger);
  }

  /** See {@link #withPrefixFilter}. */
  public int filterPrefixBytes() {
    return filterPrefixBytes;
  }
}
