package dev.varve.internal.table;

import dev.varve.error.StoreException;
import dev.varve.internal.block.BlockBuilder;
import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.Fragments;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyHash;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.entry.ValueSink;
import dev.varve.internal.io.Encoder;
import dev.varve.internal.io.FileType;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.memory.Page;
import dev.varve.internal.version.TableInfo;
import dev.varve.io.FileSystem;
import dev.varve.io.Memory;
import dev.varve.options.ReadMode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Writes one table from entries in order: keys ascending, the versions of each newest first.
 *
 * <pre>
 * | header | data blocks, filter, index | data blocks, filter, index | ... | summary | footer |
 * </pre>
 *
 * <p>Everything after the header is a {@link Frame}. The chunks of long values, a dictionary and
 * padding may lie between data blocks. The versions of one key may cross blocks and partitions.
 */
public final class TableWriter implements AutoCloseable {
  /** Allows for a block's headers, so that they do not push an aligned block into another page. */
  private static final int BLOCK_OVERHEAD_BYTES = 128;

  private final long number;
  private final long salt;
  private final TableSettings settings;
  private final TableBuffers buffers;
  private final FrameWriter frames;
  private final BlockBuilder block;
  private final PartitionBuilder partition;
  private final List<Summary.Partition> partitions = new ArrayList<>();
  private final List<PartitionLimits.Delta> limits = new ArrayList<>();
  private final PropertiesCollector collector = new PropertiesCollector();
  private final ValueSink inlineValue = new InlineValue();
  private final ChunkWriter longValues;
  private final int blockBytes;
  private @Nullable Key firstKey;
  private Key lastLimit = Key.START;
  private long summaryHeapBytes;
  private long keyDigest;
  private int rowsInBlock;
  private long lastSequence;
  private long newestInBlock;
  private long valueAddress;
  private int maxBlockBytes;

  /** Creates the file. The writer borrows the buffers until it is closed. */
  public TableWriter(
      StoreDirectory directory, long number, TableSettings settings, TableBuffers buffers)
      throws IOException {
    this.number = number;
    this.salt = directory.names().newSalt(number);
    this.settings = settings;
    this.buffers = buffers;
    block = new BlockBuilder(buffers.work());
    partition = new PartitionBuilder(settings.filterBitsPerKey(), settings.filterPrefixBytes());
    Path path = directory.file(StoreDirectory.Numbered.TABLE, number);
    frames =
        new FrameWriter(
            directory.fileSystem().open(path, FileSystem.Mode.CREATE),
            FileType.TABLE,
            salt,
            buffers);
    longValues = new ChunkWriter(frames, buffers.work());
    blockBytes =
        settings.tuning().blockBytes()
            - (settings.tuning().alignsBlocks() ? BLOCK_OVERHEAD_BYTES : 0);
  }

  /**
   * Adds an entry under the given sequence number. {@code blob} says where a separated value is.
   */
  public void add(Key key, Entry entry, long sequence, @Nullable BlobPointer blob)
      throws IOException {
    boolean isLong = blob == null && entry.valueLength() > Limits.MAX_INLINE_VALUE_BYTES;
    int inlineLength =
        blob != null ? BlobPointer.BYTES : isLong ? Frame.POINTER_BYTES : entry.valueLength();
    boolean hasNewer = follows(key, sequence);
    if (hasNewer) {
      block.flagLastRow(RowTag.HAS_OLDER);
    }
    if (!block.hasRoom(key.length(), inlineLength, blockBytes)) {
      finishBlock(key);
      if (partition.isFull()) {
        finishPartition();
      }
    }
    if (!hasNewer) {
      long hash = KeyHash.of(key);
      keyDigest += hash;
      partition.addKey(key, hash);
    }
    int place = blob != null ? RowTag.SEPARATED : isLong ? RowTag.LONG_VALUE : 0;
    int tag = entry.kind() | place | (hasNewer ? RowTag.HAS_NEWER : 0);
    valueAddress = block.add(key, tag, sequence, entry.expiresAt(), inlineLength);
    newestInBlock = Math.max(newestInBlock, sequence);
    if (blob != null) {
      blob.write(valueAddress, entry.valueLength());
    } else if (isLong) {
      Frame.putPointer(valueAddress, frames.offset(), entry.valueLength());
      longValues.append(entry);
    } else {
      entry.readValue(inlineValue);
    }
    collector.add(
        key,
        entry,
        sequence,
        hasNewer,
        blob,
        RowSamples.position(partitions.size(), partition.blocks(), rowsInBlock++));
  }

  /** The bytes written so far. */
  public long bytes() {
    return frames.offset();
  }

  /** About what its summary so far will take on the heap. */
  public long summaryHeapBytes() {
    return summaryHeapBytes;
  }

  /** The bytes of blob files that the entries so far refer to. */
  public long blobBytes() {
    return collector.blobBytes();
  }

  /** Ends and syncs a table that has an entry or a range delete. Its directory is not synced. */
  public TableInfo finish(Fragments rangeDeletes) throws IOException {
    KeyRange range;
    if (firstKey == null) {
      range = rangeDeletes.range();
    } else {
      KeyRange keys = new KeyRange(firstKey, block.lastKey().successor());
      range = rangeDeletes.isEmpty() ? keys : keys.span(rangeDeletes.range());
      finishBlock(block.lastKey());
      finishPartition();
    }
    TableInfo described =
        new TableInfo(
            0, salt, 0, buffers.compressor().codec(), range, 0, collector.total(rangeDeletes));
    Encoder summary =
        new Summary(
                described,
                settings.origin(),
                maxBlockBytes,
                partition.filterProbes(),
                settings.filterPrefixBytes(),
                partitions,
                new PartitionLimits(limits),
                rangeDeletes,
                OptionalLong.of(keyDigest),
                collector.samples())
            .encode();
    long summaryOffset = frames.offset();
    Page work = buffers.work();
    for (int done = 0; done < summary.length(); done += Limits.CHUNK_BYTES) {
      int length = Math.min(Limits.CHUNK_BYTES, summary.length() - done);
      Memory.copy(summary.array(), done, work.address(), length);
      // Not compressed, since the random salt in it would make the file's size vary between runs.
      frames.append(Frame.CHUNK, work, 0, length, /* compressible= */ false);
    }
    Frame.putPointer(work.address(), summaryOffset, summary.length());
    frames.append(Frame.FOOTER, work, 0, Frame.POINTER_BYTES);
    frames.finish(settings.readMode() != ReadMode.DIRECT);
    return described.asFile(number, frames.offset(), 0);
  }

  @Override
  public void close() {
    frames.close();
  }

  /** Checks the order, and returns whether the entry is another version of the last key. */
  private boolean follows(Key key, long sequence) {
    int order = firstKey == null ? 1 : key.compareTo(block.lastKey());
    if (order < 0 || (order == 0 && sequence >= lastSequence)) {
      throw new StoreException(
          "The entries for table " + number + " are out of order at key " + key);
    }
    if (firstKey == null) {
      firstKey = key.copy();
    }
    lastSequence = sequence;
    return order == 0;
  }

  private void finishBlock(Key following) throws IOException {
    rowsInBlock = 0;
    int at = block.finish();
    int length = frames.appendData(block, buffers.work(), at, settings.tuning().alignsBlocks());
    maxBlockBytes = Math.max(maxBlockBytes, block.finishedLength());
    partition.addBlock(block.lastKey(), following, frames.offset() - length, length, newestInBlock);
    newestInBlock = 0;
  }

  private void finishPartition() throws IOException {
    Key limit = partition.limit();
    limits.add(PartitionLimits.Delta.of(lastLimit, limit));
    lastLimit = limit;
    summaryHeapBytes += PartitionLimits.OVERHEAD_BYTES + limits.getLast().rest().length;
    partitions.add(partition.finish(frames, block, buffers.work()));
  }

  private final class InlineValue implements ValueSink {
    @Override
    public void write(int offset, long address, int length) {
      Memory.copy(address, valueAddress + offset, length);
    }

    @Override
    public void write(byte[] value, int valueLength) {
      Memory.copy(value, 0, valueAddress, valueLength);
    }
  }
}
