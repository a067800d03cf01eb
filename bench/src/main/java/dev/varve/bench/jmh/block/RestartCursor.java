package dev.varve.bench.jmh.block;

import static dev.varve.bench.jmh.block.RestartWriter.HEADER_BYTES;
import static dev.varve.bench.jmh.block.RestartWriter.VARINT_BITS;
import static dev.varve.bench.jmh.block.RestartWriter.VARINT_MORE;

import dev.varve.internal.entry.Key;
import dev.varve.io.Memory;

/**
 * Reads a block of {@link RestartWriter}. It trusts the block, allocates nothing, searches without
 * putting keys together, and scans each interval only once on the way back.
 */
final class RestartCursor extends BlockCursor {
  private long restartsAddress;
  private long rowsAddress;
  private long end;
  private int restarts;

  // The row that was parsed last.
  private int shared;
  private int unshared;
  private long suffixAddress;

  // On the way back: the current interval, and the place in it.
  private final long[] rowAddresses;
  private int restart;
  private int index;

  RestartCursor(int interval) {
    rowAddresses = new long[interval];
  }

  @Override
  boolean find(long block, Key target) {
    open(block);
    // How much of the target the row before matched, which was below it.
    int matched = 0;
    for (long row = restartAddress(lastRestartUpTo(target)); row < end; row = rowEnd()) {
      parse(row);
      if (shared < matched) {
        return false;
      }
      if (shared == matched) {
        int order = target.compareTo(matched, target.length(), suffixAddress, unshared);
        if (order <= 0) {
          readTrailer();
          return order == 0;
        }
        matched += matchingSuffixBytes(target);
      }
    }
    return false;
  }

  @Override
  void first(long block) {
    open(block);
    read(rowsAddress);
  }

  @Override
  void last(long block) {
    open(block);
    enterFromBehind(restarts - 1, end);
  }

  @Override
  boolean next() {
    if (rowEnd() == end) {
      return false;
    }
    read(rowEnd());
    return true;
  }

  @Override
  boolean previous() {
    if (index > 0) {
      index--;
      rebuildKey(shared);
    } else if (restart > 0) {
      enterFromBehind(restart - 1, rowAddresses[0]);
    } else {
      return false;
    }
    return true;
  }

  private void open(long block) {
    int header = Memory.getInt(block);
    restarts = header & 0xffff;
    restartsAddress = block + HEADER_BYTES;
    rowsAddress = restartsAddress + (long) restarts * Short.BYTES;
    end = rowsAddress + (header >>> Short.SIZE);
  }

  private int lastRestartUpTo(Key target) {
    int low = 0;
    int high = restarts - 1;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      parse(restartAddress(middle));
      if (target.compareTo(0, target.length(), suffixAddress, unshared) >= 0) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  private int matchingSuffixBytes(Key target) {
    int common = Math.min(target.length() - shared, unshared);
    for (int i = 0; i < common; i += Long.BYTES) {
      long difference = target.head(shared + i) ^ Key.wordAt(suffixAddress + i);
      if (difference != 0) {
        return Math.min(common, i + Long.numberOfLeadingZeros(difference) / Byte.SIZE);
      }
    }
    return common;
  }

  private void enterFromBehind(int newRestart, long limit) {
    restart = newRestart;
    index = -1;
    for (long row = restartAddress(restart); row < limit; row = rowEnd()) {
      rowAddresses[++index] = row;
      parse(row);
      key.load(shared, suffixAddress, unshared);
    }
    readTrailer();
  }

  /** Replays only the rows that hold a part of the key after its first {@code validBytes}. */
  private void rebuildKey(int validBytes) {
    int from = index;
    while (Byte.toUnsignedInt(Memory.getByte(rowAddresses[from])) > validBytes) {
      from--;
    }
    for (int i = from; i <= index; i++) {
      parse(rowAddresses[i]);
      key.load(shared, suffixAddress, unshared);
    }
    readTrailer();
  }

  private void read(long row) {
    parse(row);
    key.load(shared, suffixAddress, unshared);
    readTrailer();
  }

  private void parse(long row) {
    int lengths = Memory.getInt(row);
    shared = lengths & 0xff;
    unshared = (lengths >>> 8) & 0xff;
    int low = (lengths >>> 16) & 0xff;
    valueLength = low < VARINT_MORE ? low : (low - VARINT_MORE) | ((lengths >>> 24) << VARINT_BITS);
    suffixAddress = row + RestartWriter.lengthsBytes(low);
    valueAddress = suffixAddress + unshared + Long.BYTES;
  }

  private void readTrailer() {
    long trailer = Memory.getLong(valueAddress - Long.BYTES);
    sequence = trailer >>> Byte.SIZE;
    kind = (int) trailer & 0xff;
  }

  private long rowEnd() {
    return valueAddress + valueLength;
  }

  private long restartAddress(int number) {
    return rowsAddress + (Memory.getInt(restartsAddress + (long) number * Short.BYTES) & 0xffff);
  }
}
