package dev.varve.options;

import static java.util.Objects.requireNonNull;

import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The settings of a store. The defaults need no tuning. */
public final class Options {
  private static final Options DEFAULTS = new Options();

  // Set only on a copy, before it is returned.
  private Budget budget = Budget.DEFAULT;
  private Durability durability = Durability.PROCESS_CRASH;
  private ReadMode readMode = ReadMode.BUFFERED;
  private Map<String, KeyspaceOptions> keyspaces = Map.of();
  private @Nullable Duration writeTimeout;
  private Tuning tuning = Tuning.defaults();
  private boolean createsIfMissing = true;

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

  /** The settings of the keyspace with this name. It is created when first asked for. */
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
    copy.createsIfMissing = createsIfMissing;
    change.accept(copy);
    VarHandle.storeStoreFence(); // As for final fields: no thread sees a half-made copy.
    return copy;
  }
}
