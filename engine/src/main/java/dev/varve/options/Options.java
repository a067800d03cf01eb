package dev.varve.options;

import static java.util.Objects.requireNonNull;

import dev.varve.spi.StoreListener;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a store. The defaults need no tuning.
 *
 * <p>Immutable and thread-safe: a method that changes a setting returns a copy. Every method throws
 * {@code NullPointerException} for a null argument.
 */
public final class Options {
  private static final Options DEFAULTS = new Options();

  // Set only on a copy, before it is returned.
  private Budget budget = Budget.DEFAULT;
  private Durability durability = Durability.PROCESS_CRASH;
  private ReadMode readMode = ReadMode.BUFFERED;
  private Map<String, KeyspaceOptions> keyspaces = Map.of();
  private @Nullable Duration writeTimeout;
  private Tuning tuning = Tuning.defaults();
  private @Nullable InstantSource clock;
  private @Nullable StoreListener listener;
  private OptionalLong changeRetention = OptionalLong.empty();
  private boolean createsIfMissing = true;
  private boolean hasLog = true;
  private boolean isReadOnly;
  private boolean tracksLeaks;

  private Options() {}

  /**
   * Buffered reads, writes that survive a process crash, and one 256 MiB budget shared by all
   * stores in the process that name none.
   */
  public static Options defaults() {
    return DEFAULTS;
  }

  /** The memory, threads and descriptors to use, together with every store given the same. */
  public Options withBudget(Budget budget) {
    return with(copy -> copy.budget = requireNonNull(budget, "budget"));
  }

  /** What a write survives, unless it names its own durability. */
  public Options withDurability(Durability durability) {
    return with(copy -> copy.durability = requireNonNull(durability, "durability"));
  }

  /** How tables are read. The store's statistics show the mode in effect. */
  public Options withReadMode(ReadMode readMode) {
    return with(copy -> copy.readMode = requireNonNull(readMode, "readMode"));
  }

  /**
   * The settings of the keyspace with this name, in place of any that were given before or are
   * recorded. The open checks the name, and the keyspace is created when first asked for.
   */
  public Options withKeyspace(String name, KeyspaceOptions options) {
    Map<String, KeyspaceOptions> changed = new HashMap<>(keyspaces);
    changed.put(requireNonNull(name, "name"), requireNonNull(options, "options"));
    return with(copy -> copy.keyspaces = Map.copyOf(changed));
  }

  /**
   * How long a write may be held back before it fails as not applied. By default it waits for as
   * long as the store makes progress. A write that has reached the log is not timed.
   *
   * @throws IllegalArgumentException if the timeout is negative
   */
  public Options withWriteTimeout(Duration timeout) {
    if (timeout.isNegative()) {
      throw new IllegalArgumentException("The write timeout is negative: " + timeout);
    }
    return with(copy -> copy.writeTimeout = timeout);
  }

  /** The tuning of the store, and of keyspaces that have none of their own. */
  public Options withTuning(Tuning tuning) {
    return with(copy -> copy.tuning = requireNonNull(tuning, "tuning"));
  }

  /** Makes the open fail, creating nothing, if there is no store in the directory. */
  public Options mustExist() {
    return with(copy -> copy.createsIfMissing = false);
  }

  /**
   * The clock that entries expire by, in place of the system's. It must be thread-safe. What it
   * throws reaches the call that needed the time: an open, a read, a snapshot or a transaction.
   *
   * <p>With either clock, a step back of up to a minute is waited out and a larger one is followed.
   * After a jump forward of more than a minute rows read as expired, but for an hour only {@code
   * Keyspace.compact} reclaims them on that evidence.
   *
   * <p>If this clock is more than a minute from the system's, a later open without it finds the
   * store's time standing still. See {@code Stats.timeStoppedAt}.
   *
   * <p>Waiting out a step back holds across a reopen. After a crash it holds for the rows that
   * reads had found expired about a second earlier, or before a sync. A larger step back logs a
   * warning, and expired rows that have not been reclaimed return. If a running flush or compaction
   * has already left such rows out, reads stay at their expiry until it ends.
   *
   * <p>The hour after a jump forward can become two if an earlier jump is still in doubt. An open
   * cannot tell downtime from a jump, and treats it as one. Later downtime counts towards the hour,
   * so a store that is never open for long reclaims too. Any compaction that starts while {@code
   * Keyspace.compact} runs also believes the clock.
   *
   * <p>To move a store whose time stands still to the system's time, open it once with {@code
   * Clock.systemUTC()}.
   */
  public Options withClock(InstantSource clock) {
    return with(copy -> copy.clock = requireNonNull(clock, "clock"));
  }

  /** Who is told of flushes, compactions, stalls and failures. */
  public Options withListener(StoreListener listener) {
    return with(copy -> copy.listener = requireNonNull(listener, "listener"));
  }

  /**
   * Makes the report of a cursor, snapshot or transaction that was never closed say where it was
   * opened. Opening one then costs a stack trace.
   */
  public Options withLeakTracking() {
    return with(copy -> copy.tracksLeaks = true);
  }

  /**
   * Writes no log. After a crash all keyspaces return to one earlier point: that of the last flush.
   * A sync, a {@code POWER_LOSS} write and a close each flush.
   *
   * <p>While it is open, such a store holds enough disk space to flush its memtables.
   */
  public Options withoutLog() {
    return with(copy -> copy.hasLog = false);
  }

  /**
   * Opens an existing store without changing any file. It may have a writer, in this process or
   * another. The reader sees one point in time, until {@code Store.refresh}. Writes throw {@code
   * IllegalStateException}. What is only in the log is held in memory, beyond the budget if need
   * be.
   *
   * <p>A reader takes no lock, and works on read-only or full media. It must be on its writer's
   * machine. It keeps its files open, so the space of files that the writer has replaced is freed
   * only once the reader has refreshed or closed. Each older snapshot also keeps its log in memory.
   * Once its descriptors are used up it holds up to 16,384 more files by mapping them. Beyond
   * those, it needs a refresh when one has been deleted.
   *
   * <p>A reader can see a write that is not durable yet, or one whose outcome is unknown and that
   * later does not take effect. An open in the middle of a long write reports it as a torn tail.
   */
  public Options readOnly() {
    return with(copy -> copy.isReadOnly = true).mustExist();
  }

  /**
   * Keeps at least so many bytes of the latest commits for {@code Store.changes}, beyond those that
   * are not flushed yet. They take that much disk, and up to one flush or ingest more. The store
   * records this, so it holds until another is given. A new store has 0, and so does one that is
   * opened {@link #withoutLog}.
   *
   * <p>At most 16,384 flushes, drops and ingests are kept, whatever their size. If a kept log is
   * deleted or damaged, its commits are lost to feeds.
   *
   * @throws IllegalArgumentException if the size is negative
   */
  public Options withChangeRetention(long bytes) {
    if (bytes < 0) {
      throw new IllegalArgumentException("The change retention is negative: " + bytes);
    }
    return with(copy -> copy.changeRetention = OptionalLong.of(bytes));
  }

  /** What {@link #withChangeRetention} has set; empty if the recorded one holds. */
  public OptionalLong changeRetention() {
    return changeRetention;
  }

  /** See {@link #withClock}. */
  public Optional<InstantSource> clock() {
    return Optional.ofNullable(clock);
  }

  /** See {@link #withListener}. */
  public Optional<StoreListener> listener() {
    return Optional.ofNullable(listener);
  }

  /** True after {@link #withLeakTracking}. */
  public boolean tracksLeaks() {
    return tracksLeaks;
  }

  /** False after {@link #withoutLog}. */
  public boolean hasLog() {
    return hasLog;
  }

  /** True after {@link #readOnly}. */
  public boolean isReadOnly() {
    return isReadOnly;
  }

  /** See {@link #withBudget}. */
  public Budget budget() {
    return budget;
  }

  /** See {@link #withDurability}. */
  public Durability durability() {
    return durability;
  }

  /** See {@link #withReadMode}. */
  public ReadMode readMode() {
    return readMode;
  }

  /** The keyspaces that were given settings, by name. */
  public Map<String, KeyspaceOptions> keyspaces() {
    return keyspaces;
  }

  /** See {@link #withWriteTimeout}. */
  public Optional<Duration> writeTimeout() {
    return Optional.ofNullable(writeTimeout);
  }

  /** See {@link #withTuning}. */
  public Tuning tuning() {
    return tuning;
  }

  /** False after {@link #mustExist}. */
  public boolean createsIfMissing() {
    return createsIfMissing;
  }

  private Options with(Consumer<Options> change) {
    Options copy = new Options();
    copy.budget = budget;
    copy.durability = durability;
    copy.readMode = readMode;
    copy.keyspaces = keyspaces;
    copy.writeTimeout = writeTimeout;
    copy.tuning = tuning;
    copy.clock = clock;
    copy.listener = listener;
    copy.changeRetention = changeRetention;
    copy.createsIfMissing = createsIfMissing;
    copy.hasLog = hasLog;
    copy.isReadOnly = isReadOnly;
    copy.tracksLeaks = tracksLeaks;
    change.accept(copy);
    VarHandle.storeStoreFence(); // As for final fields: no thread sees a half-made copy.
    return copy;
  }
}
