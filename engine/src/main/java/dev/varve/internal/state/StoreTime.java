package dev.varve.internal.state;

import dev.varve.internal.entry.Expiry;
import dev.varve.internal.stats.Events;
import dev.varve.internal.tree.Edit;
import dev.varve.internal.work.Clock;
import dev.varve.options.Options;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The time that entries expire by. While the store is open it never goes back. */
public final class StoreTime {
  private final @Nullable InstantSource source;
  private final boolean isCustom;
  private final Callbacks callbacks;
  private final AtomicLong latest;

  /** A store that has had a custom clock and now has none stands still at its recorded time. */
  public StoreTime(
      Options options, Edit.Time recorded, Callbacks callbacks, Clock clock, Events events) {
    this.callbacks = callbacks;
    isCustom = recorded.isCustom() || options.clock().isPresent();
    source = isCustom ? options.clock().orElse(null) : InstantSource.system();
    latest = new AtomicLong(source == null ? recorded.millis() : Long.MIN_VALUE);
    now();
  }

  /** Reads the clock. */
  public long now() {
    if (source == null) {
      return latest();
    }
    long read = isCustom ? Expiry.of(callbacks.call(source::instant)) : source.millis();
    long known = latest();
    return read <= known ? known : latest.accumulateAndGet(read, Math::max);
  }

  /** The latest time that {@link #now} has returned. Calls no code of the application's. */
  public long latest() {
    return latest.get();
  }

  Edit.Time toEdit() {
    return new Edit.Time(latest(), isCustom);
  }
}
