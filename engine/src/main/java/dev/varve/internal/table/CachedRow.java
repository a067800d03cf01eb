package dev.varve.internal.table;

import dev.varve.internal.block.Block;
import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.ValueSink;
import dev.varve.internal.memory.BlockCache;
import dev.varve.internal.memory.ReferenceTable;
import dev.varve.internal.memory.Scratch;
import dev.varve.io.Memory;

/**
 * The newest version of a key in one table, cached without its neighbours. Reusable.
 *
 * <pre>
 * | table: u64 | newest in: u64 | sequence: u56, kind: u8 | expiry: i64 | key length: u32 | value length: u32 | key | value |
 * </pre>
 *
 * <p>A table never changes, so no write has to invalidate a cached row. Snapshots, expiry and range
 * deletes apply to it as to any row. <em>Newest in</em> identifies a set of runs in which no newer
 * run has the key. While the keyspace still has exactly those runs, a get goes from the memtables
 * straight to this row.
 */
public final class CachedRow extends Entry {
  /** Names no set of runs. */
  public static final long NO_RUNS = 0;

  /** A longer value has few neighbours in its block, so the block is cached instead. */
  private static final int MAX_VALUE_BYTES = 2 << 10;

  private static final int NEWEST_IN = 8;
  private static final int SEQUENCE = 16;
  private static final int EXPIRY = 24;
  private static final int LENGTHS = 32;
  private static final int HEADER_BYTES = 40;

  private final BlockCache cache;
  private final ReferenceTable references;

  /** A copy, since the cache may evict the row before its value is asked for. */
  private final byte[] value = new byte[MAX_VALUE_BYTES];

  private long hash;
  private long reference;

  /** The id of the row's table, or 0 if there is no row. */
  private long table;

  private long newestIn;

  public CachedRow(BlockCache cache) {
    this.cache = cache;
    references = cache.references();
  }

  /** Loads the cached row of a key into this object, and returns whether there is one. */
  public boolean recall(long keyspace, Key key, long keyHash) {
    table = 0;
    hash = ReferenceTable.within(keyspace, keyHash);
    reference = references.get(hash);
    return reference != BlockCache.NONE && cache.holds(reference) && read(key);
  }

  /** Starts to load what {@link #recall} reads first. The caller must use the result. */
  long touch(long keyspace, long keyHash) {
    return references.touch(ReferenceTable.within(keyspace, keyHash));
  }

  boolean isNewestIn(long runs) {
    return newestIn == runs;
  }

  boolean isFrom(Table from) {
    return table == from.id;
  }

  /**
   * Promotes the recalled row if it is about to be evicted, and records the runs it is newest in.
   */
  void use(long runs) {
    if (cache.isAging(reference)) {
      reference = cache.promote(reference, BlockCache.Queue.PROTECTED);
      references.put(hash, reference);
    }
    if (runs != NO_RUNS && runs != newestIn) {
      cache.link(reference, NEWEST_IN, runs);
    }
  }

  /** The bytes that a row would take in the cache, or 0 if it must be cached with its block. */
  static int bytesFor(Key key, Block block, int row) {
    int tag = block.tag(row) & ~RowTag.HAS_OLDER;
    int length = block.valueOffset(row + 1) - block.valueOffset(row);
    return (tag == Kind.PUT || tag == Kind.DELETE) && length <= MAX_VALUE_BYTES
        ? HEADER_BYTES + key.length() + length
        : 0;
  }

  /**
   * Loads a row from a block in a read buffer, and caches it under the key that was last recalled.
   */
  void admit(Table from, Key key, Block block, int row, long runs, Scratch buffer) {
    sequence = block.sequence(row) + from.info().sequenceShift();
    kind = block.tag(row) & Kind.MASK;
    expiresAt = block.expiresAt(row);
    valueLength = block.valueOffset(row + 1) - block.valueOffset(row);
    Memory.copy(block.address() + block.valueOffset(row), value, 0, valueLength);
    try {
      int bytes = HEADER_BYTES + key.length() + valueLength;
      reference = cache.reserve(bytes, cache.queueAfter(reference), buffer);
      long address = cache.address(reference);
      Memory.putLong(address, from.id);
      Memory.putLong(address + NEWEST_IN, runs);
      Memory.putLong(address + SEQUENCE, sequence << Byte.SIZE | kind);
      Memory.putLong(address + EXPIRY, expiresAt);
      Memory.putLong(address + LENGTHS, (long) valueLength << Integer.SIZE | key.length());
      Memory.copy(key.array(), 0, address + HEADER_BYTES, key.length());
      Memory.copy(value, 0, address + HEADER_BYTES + key.length(), valueLength);
    } finally {
      buffer.pin.block = BlockCache.NONE;
    }
    table = 0;
    references.put(hash, reference);
  }

  @Override
  public void readValue(ValueSink sink) {
    sink.write(value, valueLength);
  }

  @Override
  protected boolean tryCopyValue(byte[] into) {
    System.arraycopy(value, 0, into, 0, valueLength);
    return true;
  }

  private boolean read(Key key) {
    long address = cache.address(reference);
    long from = Memory.getLong(address);
    long lengths = Memory.getLong(address + LENGTHS);
    // The chunks of values share the table of references, and start with a negative number.
    if (!cache.holds(reference)
        || from < 0
        || key.compareTo(0, key.length(), address + HEADER_BYTES, (int) lengths) != 0) {
      return false;
    }
    long sequenceAndKind = Memory.getLong(address + SEQUENCE);
    sequence = sequenceAndKind >>> Byte.SIZE;
    kind = (int) sequenceAndKind & Kind.MASK;
    newestIn = Memory.getLong(address + NEWEST_IN);
    expiresAt = Memory.getLong(address + EXPIRY);
    valueLength = (int) (lengths >>> Integer.SIZE);
    Memory.copy(address + HEADER_BYTES + key.length(), value, 0, valueLength);
    table = cache.holds(reference) ? from : 0;
    return table != 0;
  }
}
