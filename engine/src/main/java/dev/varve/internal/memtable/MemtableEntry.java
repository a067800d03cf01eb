package dev.varve.internal.memtable;

import dev.varve.internal.entry.BatchReader;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.entry.ValueSink;
import dev.varve.internal.memory.PageArena;
import dev.varve.io.Memory;

/**
 * The layout of one version of a key. It never changes once it is in the tree.
 *
 * <pre>
 * | link | sequence: u56, tag: u8 | key length: u24, depth: u8 | value length: u32 | key | expiry, if flagged | value |
 * </pre>
 *
 * <p>The link and the depth are those of {@link VersionChain}. In place of a long value stand the
 * addresses of its chunks.
 */
final class MemtableEntry {
  static final long NONE = 0;
  static final int HEADER_BYTES = 24;

  /** A page has this much room after its last allocation. */
  private static final int CACHE_LINE_BYTES = 64;

  private static final int EXPIRES = 1 << 3;
  private static final int TRAILER = 8;
  private static final int KEY_LENGTH = 16;
  private static final int DEPTH = 19;
  private static final int KEY_LENGTH_MASK = (1 << 24) - 1;
  private static final int VALUE_LENGTH = 20;

  private MemtableEntry() {}

  /** Copies the current write of a batch into the arena. */
  static long create(PageArena arena, BatchReader write) {
    int keyLength = write.key().length();
    int valueLength = write.valueLength();
    boolean inline = valueLength <= Limits.MAX_INLINE_VALUE_BYTES;
    int valueBytes =
        inline ? valueLength : Math.ceilDiv(valueLength, Limits.CHUNK_BYTES) * Long.BYTES;
    boolean expires = write.expiresAt() != Expiry.NEVER;
    long entry =
        arena.allocate(
            HEADER_BYTES + keyLength + (expires ? Long.BYTES : 0) + valueBytes, Long.BYTES);
    Memory.putLong(entry, NONE);
    Memory.putLong(
        entry + TRAILER, write.sequence() << Byte.SIZE | write.kind() | (expires ? EXPIRES : 0));
    Memory.putInt(entry + KEY_LENGTH, keyLength);
    Memory.putInt(entry + VALUE_LENGTH, valueLength);
    Memory.copy(write.key().array(), 0, keyAddress(entry), keyLength);
    if (expires) {
      Memory.putLong(keyAddress(entry) + keyLength, write.expiresAt());
    }
    long value = valueAddress(entry);
    if (inline) {
      write.copyValue(0, value, valueLength);
      return entry;
    }
    for (int offset = 0; offset < valueLength; offset += Limits.CHUNK_BYTES, value += Long.BYTES) {
      int length = Math.min(Limits.CHUNK_BYTES, valueLength - offset);
      long chunk = arena.allocate(length, 1);
      write.copyValue(offset, chunk, length);
      Memory.putLong(value, chunk);
    }
    return entry;
  }

  static void readValue(long entry, ValueSink sink) {
    int valueLength = valueLength(entry);
    long value = valueAddress(entry);
    if (valueLength <= Limits.MAX_INLINE_VALUE_BYTES) {
      sink.write(0, value, valueLength);
      return;
    }
    for (int offset = 0; offset < valueLength; offset += Limits.CHUNK_BYTES, value += Long.BYTES) {
      sink.write(offset, Memory.getLong(value), Math.min(Limits.CHUNK_BYTES, valueLength - offset));
    }
  }

  /** Returns false if the value is in chunks. */
  static boolean tryCopyValue(long entry, byte[] into) {
    int valueLength = valueLength(entry);
    if (valueLength > Limits.MAX_INLINE_VALUE_BYTES) {
      return false;
    }
    Memory.copy(valueAddress(entry), into, 0, valueLength);
    return true;
  }

  /** Loads the header, a short key and the start of the value. The caller must use the result. */
  static int touchStart(long entry) {
    return Memory.getByte(entry) + Memory.getByte(entry + CACHE_LINE_BYTES);
  }

  /** Loads the next three lines, if it has them. The processor follows a longer value by itself. */
  static int touchRest(long entry) {
    int inline = valueLength(entry) <= Limits.MAX_INLINE_VALUE_BYTES ? valueLength(entry) : 0;
    int last = HEADER_BYTES + keyLength(entry) + inline - 1;
    return Memory.getByte(entry + Math.min(last, 2 * CACHE_LINE_BYTES))
        + Memory.getByte(entry + Math.min(last, 3 * CACHE_LINE_BYTES))
        + Memory.getByte(entry + Math.min(last, 4 * CACHE_LINE_BYTES));
  }

  static long link(long entry) {
    return Memory.getLong(entry);
  }

  static int depth(long entry) {
    return Memory.getByte(entry + DEPTH);
  }

  static void setLink(long entry, long link, int depth) {
    Memory.putLong(entry, link);
    Memory.putByte(entry + DEPTH, (byte) depth);
  }

  static long sequence(long entry) {
    return Memory.getLong(entry + TRAILER) >>> Byte.SIZE;
  }

  static int kind(long entry) {
    return (int) Memory.getLong(entry + TRAILER) & Kind.MASK;
  }

  static int keyLength(long entry) {
    return Memory.getInt(entry + KEY_LENGTH) & KEY_LENGTH_MASK;
  }

  static int valueLength(long entry) {
    return Memory.getInt(entry + VALUE_LENGTH);
  }

  static long keyAddress(long entry) {
    return entry + HEADER_BYTES;
  }

  static int compare(Key key, long entry) {
    return key.compareTo(0, key.length(), keyAddress(entry), keyLength(entry));
  }

  static Key readKey(long entry, Key into) {
    into.load(0, keyAddress(entry), keyLength(entry));
    return into;
  }

  static long expiresAt(long entry) {
    return expires(entry) ? Memory.getLong(keyAddress(entry) + keyLength(entry)) : Expiry.NEVER;
  }

  private static long valueAddress(long entry) {
    return keyAddress(entry) + keyLength(entry) + (expires(entry) ? Long.BYTES : 0);
  }

  private static boolean expires(long entry) {
    return (Memory.getLong(entry + TRAILER) & EXPIRES) != 0;
  }
}
