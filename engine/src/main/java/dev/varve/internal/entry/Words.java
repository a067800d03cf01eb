package dev.varve.internal.entry;

import dev.varve.internal.memory.PageArena;
import dev.varve.io.Memory;
import java.util.Arrays;

/** Memory that only grows, and is read and written eight bytes at a time. No address is 0. */
public interface Words {
  long allocate(int bytes);

  long get(long address);

  void set(long address, long word);

  /** Off the heap, where it counts against a budget. Any thread may read it. */
  static Words in(PageArena arena) {
    return new Words() {
      @Override
      public long allocate(int bytes) {
        return arena.allocate(bytes, Long.BYTES);
      }

      @Override
      public long get(long address) {
        return Memory.getLong(address);
      }

      @Override
      public void set(long address, long word) {
        Memory.putLong(address, word);
      }
    };
  }

  /** On the heap, where it needs no release. For one thread at a time. */
  static Words onHeap() {
    return new Words() {
      private long[] words = new long[32];
      private int used = 1;

      @Override
      public long allocate(int bytes) {
        int start = used;
        int end = Math.addExact(start, Math.ceilDiv(bytes, Long.BYTES));
        if (end > words.length) {
          words = Arrays.copyOf(words, Math.max(end, end + end / 2));
        }
        used = end;
        return (long) start * Long.BYTES;
      }

      @Override
      public long get(long address) {
        return words[(int) (address / Long.BYTES)];
      }

      @Override
      public void set(long address, long word) {
        words[(int) (address / Long.BYTES)] = word;
      }
    };
  }
}
