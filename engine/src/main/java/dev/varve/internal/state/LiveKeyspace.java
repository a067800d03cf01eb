package dev.varve.internal.state;

import dev.varve.error.StoreException;
import dev.varve.error.ValueTooLargeException;
import dev.varve.internal.block.Codecs;
import dev.varve.internal.entry.BatchReader;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.GapShare;
import dev.varve.internal.entry.Gaps;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.policy.FlushSize;
import dev.varve.internal.policy.Sizes;
import dev.varve.internal.policy.TreeShape;
import dev.varve.internal.stats.KeyspaceCounters;
import dev.varve.internal.table.Origin;
import dev.varve.internal.table.TableSettings;
import dev.varve.internal.version.KeyspaceInfo;
import dev.varve.internal.version.Tree;
import dev.varve.options.Compression;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import dev.varve.spi.Merger;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A keyspace of an open store: what stays the same as its tables change. */
public final class LiveKeyspace {
  private static final AtomicLong HISTORIES = new AtomicLong();

  /** What follows from the options. */
  private record Setup(
      KeyspaceOptions options,
      TableSettings settings,
      @Nullable Merger merger,
      OperandCheck operandCheck) {}

  public final KeyspaceCounters counters = new KeyspaceCounters();

  private final long history = newHistory();
  private final int id;
  private final String name;
  private final Options storeOptions;
  private final Sizes sizes;
  private final FlushSize flushSize;
  private final Callbacks callbacks;
  private final Gaps gaps;
  private volatile Setup setup;
  private volatile double overwriteShare;
  private volatile boolean mayExpire;

  /** The size of the merges that seeks have brought forward. Only the planner uses it. */
  public long seekMergeBytes;

  /** Set by {@link Views#publish}. */
  volatile boolean dropped;

  public LiveKeyspace(
      KeyspaceInfo info, Options options, Sizes sizes, Callbacks callbacks, GapShare gapShare) {
    this.id = info.id();
    this.name = info.name();
    this.storeOptions = options;
    this.setup = setupFor(RecordedOptions.inEffect(options, info));
    this.sizes = sizes;
    this.flushSize = new FlushSize(sizes.bufferBytes());

    this.callbacks = callbacks;
    this.gaps = new Gaps(gapShare);
  }

  /** A number that no other keyspace, and no transaction's writes to one, has in this JVM. */
  public static long newHistory() {
    return HISTORIES.incrementAndGet();
  }

  /** Identifies the keyspace in the caches. */
  public long history() {
    return history;
  }

  public int id() {
    return id;
  }

  public String name() {
    return name;
  }

  public KeyspaceOptions options() {
    return setup.options();
  }

  /** Jobs that have begun may still go by the old options, and so do the tables that are open. */
  public void configure(KeyspaceOptions options) {
    setup = setupFor(options);
  }

  /** Whether seeks may bring merges forward. */
  public boolean adapts() {
    return options().layout().adapts() && settings().tuning().compactsAutomatically();
  }

  public FlushSize flushSize() {
    return flushSize;
  }

  /** How many entries the last merge of level 0 dropped for each that it took from there. */
  public double overwriteShare() {
    return overwriteShare;
  }

  public void observeOverwrites(double share) {
    overwriteShare = share;
  }

  public TableSettings settings() {
    return setup.settings();
  }

  public Gaps gaps() {
    return gaps;
  }

  /** Whether any entry has had an expiry. Until then, gets need not read the clock. */
  public boolean mayExpire() {
    return mayExpire;
  }

  /** Must be told of each write before it becomes visible. */
  public void noteWrite(BatchReader write) {
    gaps.takeOffer(write.sequence() - 1);
    if (write.kind() == Kind.PUT || write.kind() == Kind.MERGE) {
      gaps.written(write.key());
      noteExpiry(write.expiresAt());
    }
  }

  void noteExpiry(long expiresAt) {
    if (expiresAt != Expiry.NEVER && !mayExpire) {
      mayExpire = true;
    }
  }

  public void checkLive() {
    if (dropped) {
      throw droppedFailure();
    }
  }

  public boolean hasMerger() {
    return setup.merger() != null;
  }

  public Merger merger() {
    Merger merger = setup.merger();
    if (merger == null) {
      throw new IllegalStateException(
          "The keyspace "
              + name
              + options()
                  .mergerName()
                  .map(" was opened without its merger "::concat)
                  .orElse(" has no merger"));
    }
    return merger;
  }

  /**
   * Whether there is a merger that accepts any operand of this length, without seeing its bytes.
   */
  public boolean acceptsUnseen(long operandBytes) {
    return setup.operandCheck().acceptsUnseen(operandBytes);
  }

  /** Whether a merged value is known to be as long as its parts together, or longer. */
  public boolean concatenates() {
    Merger merger = setup.merger();
    return merger != null && merger.name().startsWith("varve.append");
  }

  /** Calls the merger. Whatever it throws becomes the cause of a {@link StoreException}. */
  public byte @Nullable [] merge(Key key, byte @Nullable [] base, List<byte[]> oldestFirst) {
    Merger present = merger();
    return guarded(key, () -> present.merge(key.toBytes(), base, oldestFirst));
  }

  public byte @Nullable [] combine(Key key, List<byte[]> oldestFirst) {
    Merger present = merger();
    return guarded(key, () -> present.combine(key.toBytes(), oldestFirst));
  }

  /** Says that a key's merged value cannot be read, because of its length or else a full heap. */
  public ValueTooLargeException tooLarge(Key key, @Nullable OutOfMemoryError cause) {
    String reason =
        cause != null
            ? "the heap has no room for it"
            : "it may have at most "
                + Limits.MAX_VALUE_BYTES
                + " bytes, and at most a quarter of the heap of "
                + Limits.HEAP_BYTES;
    return new ValueTooLargeException(
        "The merged value of key "
            + key
            + " in the keyspace "
            + name
            + " is too large: "
            + reason
            + ". Put or delete the key to read it again",
        cause);
  }

  TreeShape shape(Tree tree) {
    Setup now = setup;
    Tuning given = now.settings().tuning();
    Tuning tuning = given.withTableBytes(sizes.tableBytes(given, tree.totals()));
    return TreeShape.of(
        tree, now.options(), tuning, sizes.bufferBytes(), flushSize.bytes(), sizes.maxInputs());
  }

  IllegalStateException droppedFailure() {
    return new IllegalStateException("The keyspace " + name + " has been dropped");
  }

  private Setup setupFor(KeyspaceOptions options) {
    if (!storeOptions.isReadOnly() && options.compressionPerLevel().contains(Compression.ZSTD)) {
      Codecs.requireZstd();
    }
    return new Setup(
        options,
        TableSettings.of(storeOptions, options, new Origin(name, id)),
        options.merger().orElse(null),
        OperandCheck.of(options.merger().orElse(null)));
  }

  private byte @Nullable [] guarded(Key key, Supplier<byte @Nullable []> call) {
    byte[] result;
    try {
      result = callbacks.call(call);
    } catch (Throwable e) {
      throw new StoreException("The merger of the keyspace " + name + " failed: " + e, e);
    }
    if (result != null && result.length > Limits.MAX_VALUE_BYTES) {
      throw tooLarge(key, null);
    }
    return result;
  }
}
