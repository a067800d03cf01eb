package dev.varve.internal.table;

import dev.varve.internal.block.BlockBuilder;
import dev.varve.internal.block.BloomFilter;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyHash;
import dev.varve.internal.memory.Page;
import java.io.IOException;
import java.util.Arrays;

/**
 * Collects the index rows and key hashes of one partition at a time, and writes them out.
 *
 * <p>The index is a block with one row for each data block. The row's key is at least that block's
 * last key, and below the next block's first unless the two are equal. Its value is a pointer to
 * the block's frame. Its sequence number is one more than the newest in the block, or 0 if that is
 * unknown, as in format 1. Its tag and expiry are 0.
 *
 * <p>The filter is a frame that is never compressed. A key is in the filter of the partition that
 * has its newest version. With prefix filters, its prefix is added as if it were a key, unless the
 * key is shorter than that.
 */
final class PartitionBuilder {
  private static final int MAX_KEYS = 16 << 10;
  private static final int MAX_SEPARATOR_BYTES = 32 << 10;

  /**
   * A separator is shortened only if that saves this much, since keys of one length search faster.
   */
  private static final int WORTHWHILE_SAVING_BYTES = 32;

  private final double bitsPerKey;
  private final int prefixBytes;
  private final Key[] separators = new Key[Summary.MAX_BLOCKS_PER_PARTITION];
  private final long[] offsets = new long[separators.length];
  private final int[] lengths = new int[separators.length];
  private final long[] newestSequences = new long[separators.length];
  private long[] hashes = new long[1024];
  private int keys;
  private boolean hasPrefix;
  private long lastPrefixHash;
  private int blocks;
  private int separatorBytes;

  PartitionBuilder(double bitsPerKey, int prefixBytes) {
    this.bitsPerKey = bitsPerKey;
    this.prefixBytes = prefixBytes;
    Arrays.setAll(separators, _ -> new Key());
  }

  int filterProbes() {
    return bitsPerKey == 0 ? 0 : BloomFilter.probes(bitsPerKey);
  }

  void addKey(Key key, long hash) {
    if (bitsPerKey == 0) {
      return;
    }
    addHash(hash);
    if (prefixBytes > 0 && key.length() >= prefixBytes) {
      long prefixHash = KeyHash.ofPrefix(key, prefixBytes);
      if (!hasPrefix || prefixHash != lastPrefixHash) {
        addHash(prefixHash);
      }
      hasPrefix = true;
      lastPrefixHash = prefixHash;
    }
  }

  /** Indexes a block under a key that is at least its last and below {@code following}, if any. */
  void addBlock(Key last, Key following, long offset, int length, long newestSequence) {
    Key separator = separators[blocks].set(last);
    int shared = last.sharedPrefix(following);
    if (last.length() - shared > WORTHWHILE_SAVING_BYTES && shared + 1 < following.length()) {
      separator.set(following.array(), 0, shared + 1);
    }
    separatorBytes += separator.length();
    offsets[blocks] = offset;
    newestSequences[blocks] = newestSequence;
    lengths[blocks++] = length;
  }

  int blocks() {
    return blocks;
  }

  /** A key above all those of the partition so far. */
  Key limit() {
    return separators[blocks - 1].successor();
  }

  boolean isFull() {
    return blocks == separators.length || keys >= MAX_KEYS || separatorBytes >= MAX_SEPARATOR_BYTES;
  }

  /** Writes the filter and the index block, using an empty builder and its page. */
  Summary.Partition finish(FrameWriter frames, BlockBuilder builder, Page page) throws IOException {
    long filterOffset = frames.offset();
    int lines = bitsPerKey == 0 ? 0 : BloomFilter.lines(keys, bitsPerKey);
    if (lines > 0) {
      BloomFilter.build(page.address(), lines, filterProbes(), hashes, keys);
      frames.append(Frame.FILTER, page, 0, lines * BloomFilter.LINE_BYTES);
    }
    for (int i = 0; i < blocks; i++) {
      // Store the newest sequence number plus one, so that the 0 of format 1 can mean "unknown".
      long pointer = builder.add(separators[i], 0, newestSequences[i] + 1, 0, Frame.POINTER_BYTES);
      Frame.putPointer(pointer, offsets[i], lengths[i]);
    }
    long indexOffset = frames.offset();
    int indexLength = frames.append(Frame.INDEX, page, builder.finish(), builder.finishedLength());
    Summary.Partition partition =
        new Summary.Partition(blocks, indexOffset, indexLength, filterOffset, lines);
    keys = 0;
    hasPrefix = false;
    blocks = 0;
    separatorBytes = 0;
    return partition;
  }

  private void addHash(long hash) {
    if (keys == hashes.length) {
      hashes = Arrays.copyOf(hashes, 2 * keys);
    }
    hashes[keys++] = hash;
  }
}
