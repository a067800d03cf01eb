package dev.varve;

import static java.util.Objects.requireNonNull;

import dev.varve.error.ChangesLostException;
import dev.varve.error.ConflictException;
import dev.varve.error.CorruptionException;
import dev.varve.error.DiskFullException;
import dev.varve.error.StoreException;
import dev.varve.error.StoreLockedException;
import dev.varve.error.WriteTimeoutException;
import dev.varve.internal.scheduler.Headroom;
import dev.varve.internal.state.Lifecycle;
import dev.varve.internal.state.LiveKeyspace;
import dev.varve.internal.state.Precondition;
import dev.varve.internal.stats.SlowCalls;
import dev.varve.internal.store.CheckpointWriter;
import dev.varve.internal.store.Engine;
import dev.varve.internal.store.Environment;
import dev.varve.internal.store.Follower;
import dev.varve.internal.store.Ingestion;
import dev.varve.internal.store.StatsCollector;
import dev.varve.internal.store.StoreAccess;
import dev.varve.internal.store.Verifier;
import dev.varve.io.MemoryFileSystem;
import dev.varve.observe.Stats;
import dev.varve.options.Durability;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An ordered key-value store in one directory. Thread-safe.
 *
 * {@snippet :
 * try (Store store = Store.open(Path.of("data"))) {
 *   Keyspace users = store.keyspace("users");
 *   users.put(key, value);
 * }
 * }
 *
 * <p>Every method throws {@code NullPointerException} for a null argument, and every one but {@link
 * #close} throws {@code IllegalStateException} once the store is closed. Those that cannot join a
 * transaction throw it inside {@link #transact}, which lists them.
 */
public final class Store implements AutoCloseable {
  static {
    StoreAccess.provide(store -> ((Store) store).engineAlone("A backup"));
  }

  private final Engine engine;
  private final Lifecycle lifecycle;
  private final Map<LiveKeyspace, Keyspace> keyspaces = new ConcurrentHashMap<>();

  /** Spares the calls of most stores a search of their scope. A thread needs only its own write. */
  private boolean hasTransacted;

  private Store(Engine engine) {
    this.engine = engine;
    this.lifecycle = engine.lifecycle;
  }

  /**
   * Opens or creates a store with the default options. See {@link #open(Path, Options)}.
   *
   * @throws StoreException as that method does
   * @throws IllegalArgumentException if the path is empty or not on the default file system
   */
  public static Store open(Path directory) {
    return open(directory, Options.defaults());
  }

  /**
   * Opens a store, recovering it if it crashed, or creates one if the directory is missing or
   * empty. An existing store opens on a full disk too, and refuses writes until there is room.
   *
   * <p>A directory counts as empty if it holds only such entries as {@code lost+found}, {@code
   * .snapshot} or {@code .DS_Store}.
   *
   * @throws StoreLockedException if this open is to write, and another has the store open for
   *     writing
   * @throws CorruptionException if synced data is damaged or missing; nothing is deleted
   * @throws StoreException if the directory holds something else, a newer format, or no store where
   *     one must exist; if a keyspace has recorded another merger; if zstd is asked for and cannot
   *     be loaded; or if the disk fails
   * @throws IllegalArgumentException if the path is empty or not on the default file system, or the
   *     options have a name that {@link #keyspace} refuses, or retain changes without a log
   */
  public static Store open(Path directory, Options options) {
    return open(directory, options, Environment.system());
  }

  /** An empty store in memory with the default options. See {@link #inMemory(Options)}. */
  public static Store inMemory() {
    return inMemory(Options.defaults());
  }

  /**
   * An empty store for tests: the same engine, with its files on the heap until it is closed. They
   * do not count against the budget. Only the calls that are given a path reach a disk, such as
   * {@link #checkpoint} and {@link #ingest}.
   *
   * @throws IllegalArgumentException if the options are read-only or want a store that exists, or
   *     as {@link #open(Path, Options)} does
   * @throws StoreException if zstd is asked for and cannot be loaded
   */
  public static Store inMemory(Options options) {
    if (!requireNonNull(options, "options").createsIfMissing()) {
      throw new IllegalArgumentException(
          "A store in memory is always new, so it cannot be opened with readOnly or mustExist");
    }
    Environment system = Environment.system();
    MemoryFileSystem files = new MemoryFileSystem(system.fileSystem());
    return open(files.directory(), options, system.with(files));
  }

  static Store open(Path directory, Options options, Environment environment) {
    Arguments.checkPath(directory, "directory");
    requireNonNull(options, "options").keyspaces().keySet().forEach(Arguments::checkKeyspaceName);
    return Engine.open(directory, options, environment, Store::new);
  }

  /**
   * Returns the keyspace with this name, creating it durably if there is none.
   *
   * @throws IllegalArgumentException unless the name is 1 to 1,024 bytes of valid Unicode
   * @throws IllegalStateException if there is none and the store is read-only
   * @throws StoreException if it cannot be created
   */
  public Keyspace keyspace(String name) {
    Headroom.require();
    Arguments.checkKeyspaceName(name);
    lifecycle.checkOpen();
    LiveKeyspace live =
        engine.views.current().tables().keyspace(name).orElseGet(() -> create(name));
    return handleOf(live);
  }

  /**
   * Returns the keyspace with this name, creating it if there is none, and durably gives it these
   * options in place of its own. They apply to the files that are written from now on. A merger
   * stays if they name none.
   *
   * @throws IllegalArgumentException unless the name is 1 to 1,024 bytes of valid Unicode
   * @throws IllegalStateException if the store is read-only
   * @throws StoreException if it has another merger, zstd cannot be loaded, or the disk fails
   */
  public Keyspace keyspace(String name, KeyspaceOptions options) {
    Headroom.require();
    Arguments.checkKeyspaceName(name);
    requireNonNull(options, "options");
    engine.writeSide(); // Fails if the store is read-only.
    LiveKeyspace live = lifecycle.call(() -> engine.installer.openKeyspace(name, options));
    engine.scheduler.signal();
    return handleOf(live);
  }

  /**
   * Removes a keyspace and all its rows, durably and after all earlier writes. Its handles then
   * throw, those of snapshots too. Does nothing if there is no such keyspace. It works on a full
   * disk too, from a small reserve, and frees the keyspace's tables.
   *
   * @throws IllegalArgumentException unless the name is 1 to 1,024 bytes of valid Unicode
   * @throws IllegalStateException if the store is read-only
   * @throws StoreException if the drop cannot be made durable
   */
  public void dropKeyspace(String name) {
    Arguments.checkKeyspaceName(name);
    beginAlone("dropKeyspace");
    lifecycle.run(() -> engine.writeSide().fullDisk().dropKeyspace(name));
    forgetDropped();
  }

  /** Whether it was opened with {@link Options#readOnly}. */
  public boolean isReadOnly() {
    lifecycle.checkOpen();
    return engine.options.isReadOnly();
  }

  /** The names of the keyspaces that exist now, as an unmodifiable copy. */
  public SortedSet<String> keyspaceNames() {
    Headroom.require();
    lifecycle.checkOpen();
    SortedSet<String> names = new TreeSet<>();
    engine.views.current().version().keyspaces().values().forEach(it -> names.add(it.name()));
    return Collections.unmodifiableSortedSet(names);
  }

  /**
   * Applies a batch with the store's durability. See {@link #write(Batch, Durability)}.
   *
   * @throws IllegalArgumentException as that method does
   * @throws IllegalStateException as that method does
   * @throws StoreException as that method does
   */
  public void write(Batch batch) {
    write(batch, engine.options.durability());
  }

  /**
   * Applies all writes of a batch or none. The batch is not changed. Readers may see a {@code
   * POWER_LOSS} write shortly before it is durable and this call returns. A batch of only range
   * deletes works on a full disk too, from a small reserve, and frees the tables that they cover.
   *
   * @throws IllegalArgumentException if the batch is for another store, or is too large for the
   *     budget; up to a quarter of the budget is always accepted
   * @throws IllegalStateException if the store is read-only, or one of the batch's keyspaces has
   *     been dropped
   * @throws WriteTimeoutException if it was held back beyond the write timeout
   * @throws DiskFullException if the disk is full
   * @throws StoreException if the disk fails; {@link StoreException#isOutcomeUnknown()} says
   *     whether the batch may have been applied. Also if it is held back and interrupted, as {@link
   *     #awaitCompaction} does; it is then not applied
   */
  public void write(Batch batch, Durability durability) {
    requireNonNull(batch, "batch");
    requireNonNull(durability, "durability");
    Transaction joined = joined();
    if (joined == null) {
      var _ = batch.writeTo(this, durability, Precondition.NONE);
    } else {
      engine.writeSide(); // Fails if the store is read-only.
      joined.write(batch, durability);
    }
  }

  /**
   * Adds the rows of files from {@link BulkWriter}s, atomically and durably, as the newest writes.
   * Where files of one keyspace overlap, the later one wins. The files are verified and copied, so
   * they may afterwards be changed or deleted. Writes pause briefly.
   *
   * @throws CorruptionException if a file is not a sound table; nothing is added
   * @throws IllegalArgumentException if a keyspace belongs to another store, or a file is a store's
   *     own table, or its path is empty or not on the default file system
   * @throws IllegalStateException if the store is read-only, or a keyspace has been dropped
   * @throws StoreException if a file cannot be read, or the disk fails
   */
  public void ingest(Map<Keyspace, List<Path>> files) {
    beginAlone("ingest");
    Map<LiveKeyspace, List<Path>> byKeyspace =
        new TreeMap<>(Comparator.comparingInt(LiveKeyspace::id));
    files.forEach((keyspace, paths) -> byKeyspace.put(keyspace.liveIn(this), List.copyOf(paths)));
    byKeyspace.values().forEach(paths -> paths.forEach(it -> Arguments.checkPath(it, "files")));
    lifecycle.run(() ->
        new Ingestion(engine.tables, engine.views, lifecycle)
            .ingest(engine.writeSide().logManager(), byKeyspace));
  }

  /**
   * Starts a transaction, which the caller commits or closes. On a read-only store, the commit
   * refuses any writes.
   */
  public Transaction begin() {
    lifecycle.checkOpen();
    beginAlone("begin");
    return new Transaction(this);
  }

  /**
   * Runs a function in a transaction and commits it, unless the function has. On a conflict the
   * function runs again, so it should have no other effects. To write nothing it throws, and the
   * exception reaches the caller.
   *
   * <p>After two conflicts it takes a <em>turn</em> at the keys that it lost. Other threads' writes
   * to those keys then wait until it has committed, for a second at most. After ten conflicts the
   * turn is at all that it read, and the whole range of each of its cursors.
   *
   * <p>On this thread, until the function returns or commits, the store's handles join the
   * transaction:
   *
   * <ul>
   *   <li>The reads and writes of a {@link Keyspace} are the transaction's, and so is {@link
   *       #write}. A batch with {@code POWER_LOSS} gives the commit that durability.
   *   <li>A nested {@code transact} runs its function once, in the same transaction, and cannot
   *       commit it. If that function throws, only its own writes are undone.
   *   <li>{@link #begin}, {@link #snapshot}, {@link #sync}, {@link #flush}, {@link #checkpoint},
   *       {@link #ingest}, {@link #dropKeyspace} and {@link Keyspace#compact} cannot join, and
   *       throw {@code IllegalStateException}.
   *   <li>{@link #keyspace} creates an empty keyspace at once, which stays. Figures and estimates
   *       are those of the store.
   * </ul>
   *
   * <p>Other threads and stores are unaffected, as are snapshots, cursors and transactions that
   * were opened before, and this store's listener, mergers and clock.
   *
   * @throws ConflictException after 100 conflicts in a row
   * @throws IllegalStateException if the function closed the transaction without a commit, or as
   *     {@link Transaction#commit} does
   * @throws IllegalArgumentException if the writes are too large for the budget
   * @throws StoreException as {@link #write(Batch, Durability)} does
   */
  public <R extends @Nullable Object> R transact(Function<Transaction, R> function) {
    Headroom.require();
    requireNonNull(function, "function");
    Transaction outer = joined();
    if (outer != null) {
      lifecycle.checkOpen();
      return outer.nest(function);
    }
    if (!hasTransacted) {
      hasTransacted = true;
    }
    return Transaction.runUntilCommitted(this, function);
  }

  /**
   * Copies the store, with all writes so far, into a directory that is missing or empty. It flushes
   * first, and reads and writes go on. A read-only store is copied as it reads now. Tables are
   * hard-linked where the file system allows, and copied otherwise.
   *
   * @throws StoreException if the directory is not empty, or the disk fails; what it had written is
   *     removed
   * @throws IllegalArgumentException if the path is empty or not on the default file system
   */
  public Checkpoint checkpoint(Path directory) {
    Arguments.checkPath(directory, "directory");
    beginAlone("checkpoint");
    return new Checkpoint(
        directory, lifecycle.call(() -> CheckpointWriter.write(engine, directory)));
  }

  /**
   * Makes a checkpoint that has a range of the keys of each of several stores, in all their
   * keyspaces. That joins shards, or cuts one out. The directory must be missing or empty.
   *
   * <p>Tables are linked as by {@link #checkpoint}. Only those that reach out of their range, or
   * have separated values, are written anew. A keyspace gets the options of the store with the
   * lowest range that has it. Typed maps are cut by their encoded keys, and build their indexes
   * again when those are next declared.
   *
   * @throws IllegalArgumentException if there is no store, two ranges overlap, keyspaces of one
   *     name have different mergers, the typed maps differ between the stores or change meanwhile,
   *     or a read-only store has writes that are not flushed, which no checkpoint has; or for the
   *     path, as {@link #checkpoint} does
   * @throws StoreException as {@link #checkpoint} does, or if a store has a table in quarantine
   */
  public static Checkpoint combine(Map<Store, Range> parts, Path directory) {
    Arguments.checkPath(directory, "directory");
    return new Checkpoint(directory, Shards.combine(parts, directory));
  }

  /**
   * The number of the last commit, or 0 if there has been none. Numbers rise, not always by one. A
   * crash can take back those that were not durable.
   */
  public long sequence() {
    lifecycle.checkOpen();
    return engine.views.current().sequence();
  }

  /**
   * The commits after a sequence number, such as that of a {@link Commit}, a {@link Snapshot} or a
   * backup. On a read-only store it follows the writer, with no need of {@link #refresh}. The
   * caller closes it. It needs {@link Options#withChangeRetention} to outlast a flush.
   *
   * @throws ChangesLostException if those commits are no longer kept
   * @throws IllegalArgumentException if the number is negative, or beyond the last commit
   * @throws StoreException if the disk fails
   */
  public ChangeFeed changes(long afterSequence) {
    Headroom.require();
    return lifecycle.call(() -> new ChangeFeed(engine, afterSequence));
  }

  /**
   * Moves a read-only store up to its writer's latest commit. Open snapshots, cursors and
   * transactions stay where they are, and keep their files and memory. On a store that writes it
   * does nothing.
   *
   * @throws CorruptionException if a file is damaged or missing
   * @throws StoreException if the disk fails, or the directory now holds another store. The store
   *     stays where it was
   */
  public void refresh() {
    Headroom.require();
    lifecycle.checkOpen();
    Follower follower = engine.follower();
    if (follower != null) {
      lifecycle.run(follower::refresh);
      forgetDropped();
    }
  }

  /** A consistent view of all keyspaces as they are now. Close it, or old versions stay on disk. */
  public Snapshot snapshot() {
    lifecycle.checkOpen();
    beginAlone("snapshot");
    return new Snapshot(this, engine.snapshots.now("snapshot"));
  }

  /**
   * Makes all writes so far survive a loss of power, and with them the time by which reads have
   * found entries expired. An interrupt does not end it.
   *
   * <p>A failed sync is never retried on the same file. The store replaces its log and manifest
   * instead.
   *
   * @throws IllegalStateException if the store is read-only
   * @throws StoreException if some writes may not be durable
   */
  public void sync() {
    beginAlone("sync");
    Object recorded = SlowCalls.begin();
    lifecycle.run(() -> {
      engine.writeSide().logManager().sync();
      engine.installer.recordTime();
    });
    SlowCalls.end(recorded, "sync", engine.tables.directory().path(), null);
  }

  /**
   * Writes all memtables to tables, which also makes their writes durable. An interrupt does not
   * end it.
   *
   * @throws IllegalStateException if the store is read-only
   * @throws StoreException if the tables cannot be written
   */
  public void flush() {
    beginAlone("flush");
    lifecycle.run(() -> engine.writeSide().logManager().flush());
  }

  /**
   * Waits until no flush or compaction is due. While others write, that may never be.
   *
   * <p>An interrupt ends the wait once it has lasted a second, with a {@link StoreException} whose
   * cause is an {@code InterruptedException}. The flag is kept, and nothing is half applied.
   *
   * @throws IllegalStateException if the store is read-only
   * @throws StoreException if a flush or compaction fails meanwhile
   */
  public void awaitCompaction() {
    Headroom.require();
    lifecycle.run(() -> engine.writeSide().compactions().awaitNothingDue());
  }

  /**
   * Reads every file of the store from the device, past the page cache. Writes wait while the logs
   * are read.
   *
   * <p>It reads the garbage in blob files too. With portable file access, it reads through the page
   * cache.
   *
   * @throws CorruptionException naming the first damage found; {@link Stats#damage} then has that
   *     of all tables and blob files
   * @throws StoreException if a file cannot be read
   */
  public void verify() {
    Headroom.require();
    lifecycle.run(() -> new Verifier(engine).verify());
  }

  /** The store's figures at this moment. */
  public Stats stats() {
    Headroom.require();
    return lifecycle.call(() -> StatsCollector.read(engine));
  }

  /**
   * Waits for calls in progress, makes all writes durable and releases the directory. Open cursors
   * and snapshots then throw. Safe from any thread; closing twice does nothing. An interrupt does
   * not end it.
   *
   * <p>Once it has begun, new reads and writes throw {@code IllegalStateException}, which ends any
   * thread that is making them in a loop.
   *
   * @throws IllegalStateException from inside this store's listener, merger or clock, or the
   *     function of a scan or {@link #transact}
   * @throws StoreException if some writes may not be durable; the store is closed all the same
   */
  @Override
  public void close() {
    try {
      if (engine.callbacks.isInside()) {
        throw new IllegalStateException("A store cannot be closed from inside its own callback");
      }
      engine.close();
    } catch (Error e) {
      lifecycle.isCloseAbandoned = true;
      try {
        engine.scheduler.wake();
      } catch (Error stillFull) {
        // The next close finishes it, if the store is resting.
      }
      throw e;
    }
  }

  Engine engine() {
    return engine;
  }

  Engine engineAlone(String call) {
    beginAlone(call);
    return engine;
  }

  /** The transaction that a call on this thread joins, if there is one. Allocates nothing. */
  @Nullable Transaction joined() {
    return hasTransacted
            && engine.callbacks.context() instanceof Transaction transaction
            && transaction.isJoinable()
        ? transaction
        : null;
  }

  /** Starts a call that cannot join a transaction. */
  void beginAlone(String method) {
    Headroom.require();
    if (joined() != null) {
      throw new IllegalStateException(
          method + " cannot be part of a transaction: call it before or after transact");
    }
  }

  private Keyspace handleOf(LiveKeyspace live) {
    return keyspaces.computeIfAbsent(live, _ -> new Keyspace(this, live));
  }

  private void forgetDropped() {
    keyspaces
        .keySet()
        .removeIf(live -> engine.views.current().tables().keyspace(live.id()) == null);
  }

  private LiveKeyspace create(String name) {
    if (engine.options.isReadOnly()) {
      throw new IllegalStateException(
          "There is no keyspace " + name + ", and the store was opened read-only");
    }
    return lifecycle.call(() -> engine.installer.openKeyspace(name, null));
  }
}
