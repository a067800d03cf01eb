package dev.varve.options;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The settings of one keyspace. They may differ from one open to the next. */
public final class KeyspaceOptions {
  private static final KeyspaceOptions DEFAULTS = new KeyspaceOptions(Compression.LZ4, null);

  private final Compression compression;
  private final @Nullable Tuning tuning;

  private KeyspaceOptions(Compression compression, @Nullable Tuning tuning) {
    this.compression = compression;
    this.tuning = tuning;
  }

  /** LZ4, and the store's tuning. */
  public static KeyspaceOptions defaults() {
    return DEFAULTS;
  }

  /** How tables written from now on are compressed. */
  public KeyspaceOptions withCompression(Compression compression) {
    return new KeyspaceOptions(requireNonNull(compression, "compression"), tuning);
  }

  /** Replaces the store's tuning for this keyspace. */
  public KeyspaceOptions withTuning(Tuning tuning) {
    return new KeyspaceOptions(compression, requireNonNull(tuning, "tuning"));
  }

  /** See {@link #withCompression}. */
  public Compression compression() {
    return compression;
  }

  /** The keyspace's own tuning; empty if it uses the store's. */
  public Optional<Tuning> tuning() {
    return Optional.ofNullable(tuning);
  }
}
