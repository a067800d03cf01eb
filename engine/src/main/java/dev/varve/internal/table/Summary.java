package dev.varve.internal.table;

import dev.varve.internal.block.Block;
import dev.varve.internal.block.BloomFilter;
import dev.varve.internal.entry.Fragments;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.Encoder;
import dev.varve.internal.version.TableInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/**
 * The part of a table that is on the heap while it is in use: about one key per megabyte of data.
 * It is stored as a list of sections, in uncompressed chunks. Fields are varints unless a type is
 * given.
 *
 * <pre>
 *  1 info:          | table info, with 0 for the number, size and shift |
 *  2 filter:        | type: 1 for the Bloom filter | probes |
 *  3 partitions:    as 7, but with each limit whole, as bytes; only in format 1
 *  4 filter prefix: | length |
 *  5 range deletes: for each: | key range | sequence number |
 *  6 origin:        | keyspace id + 1, or 0 from a bulk writer | keyspace name: text |
 *  7 partitions:    | max block bytes |, and then for each partition:
 *                   | bytes shared with the previous limit | rest of the limit: bytes | blocks |
 *                   | index offset | index frame length | filter offset | filter lines |
 *  8 key digest:    | sum of the hashes of its distinct keys: u64 |
 * 10 samples:       for each distinct row: | times drawn | partition | block | row |
 * </pre>
 *
 * <p>A table with no filter section, or with one of an unknown type, is read without filters.
 *
 * <p>Range deletes are clipped to the table's range, and cut so that any two have the same range or
 * none in common. They are in key order, and newest first within a range. Each hides the versions
 * with a lower sequence number in its own run, and all versions in older runs.
 *
 * @param info the table as the manifest has it, but with no number or size
 * @param maxBlockBytes the largest data block, uncompressed
 * @param filterProbes 0 if the table has no filter that this version knows
 * @param filterPrefixBytes the length of the prefixes that its filters also hold; 0 for none
 * @param limits for each partition, a key above all of its own; the versions of its last key may go
 *     on in the next
 * @param keyDigest the sum of the hashes of its keys; empty in format 1
 */
record Summary(
    TableInfo info,
    Origin origin,
    int maxBlockBytes,
    int filterProbes,
    int filterPrefixBytes,
    List<Partition> partitions,
    PartitionLimits limits,
    Fragments rangeDeletes,
    OptionalLong keyDigest,
    RowSamples samples) {
  static final int MAX_BLOCKS_PER_PARTITION = 128;

  private static final int INFO = 1;
  private static final int FILTER = 2;
  private static final int WHOLE_KEY_PARTITIONS = 3;
  private static final int FILTER_PREFIX = 4;
  private static final int RANGE_DELETES = 5;
  private static final int ORIGIN = 6;
  private static final int PARTITIONS = 7;
  private static final int KEY_DIGEST = 8;
  private static final int SAMPLES = 10;

  /** About the heap that a table in use takes, not counting its partitions. */
  private static final int BASE_HEAP_BYTES = 1024;

  /** Consecutive data blocks with their own index block and filter, which are cached one by one. */
  record Partition(
      int blocks, long indexOffset, int indexLength, long filterOffset, int filterLines) {
    int filterLength() {
      return Frame.HEADER_BYTES + filterLines * BloomFilter.LINE_BYTES;
    }
  }

  long heapBytes() {

    return BASE_HEAP_BYTES
        + limits.heapBytes()
        + rangeDeletes.heapBytes()
        + info.range().start().length()
        + info.range().storedLimit().length
        + 2L * Long.BYTES * info.properties().blobs().size();
  }

  Encoder encode() {
    Encoder out = new Encoder().putSection(INFO, info::encode).putSection(ORIGIN, origin::encode);
    if (filterProbes > 0) {
      out.putSection(FILTER, body -> body.putVarint(BloomFilter.TYPE).putVarint(filterProbes));
    }
    if (filterPrefixBytes > 0) {
      out.putSection(FILTER_PREFIX, body -> body.putVarint(filterPrefixBytes));
    }
    if (!rangeDeletes.isEmpty()) {
      out.putSection(RANGE_DELETES, rangeDeletes::encode);
    }
    keyDigest.ifPresent(digest -> out.putSection(KEY_DIGEST, body -> body.putLong(digest)));
    return out.putSection(SAMPLES, samples::encode).putSection(PARTITIONS, this::encodePartitions);
  }

  static Summary decode(Decoder in) {
    TableInfo info = null;
    Origin origin = Origin.UNKNOWN;
    int maxBlockBytes = 0;
    int filterProbes = 0;
    int filterPrefixBytes = 0;
    Fragments rangeDeletes = Fragments.NONE;
    List<Partition> partitions = new ArrayList<>();
    List<PartitionLimits.Delta> limits = new ArrayList<>();
    OptionalLong keyDigest = OptionalLong.empty();
    RowSamples samples = RowSamples.NONE;
    while (in.hasMore()) {
      int tag = in.getTag();
      Decoder body = in.getSection();
      switch (tag) {
        case INFO -> info = TableInfo.decode(body);
        case ORIGIN -> origin = Origin.decode(body);
        case FILTER ->
            filterProbes =
                body.getCount() == BloomFilter.TYPE ? body.getInt(BloomFilter.MAX_PROBES) : 0;
        case FILTER_PREFIX -> filterPrefixBytes = body.getInt(Limits.MAX_KEY_BYTES);
        case RANGE_DELETES -> rangeDeletes = Fragments.decode(body);
        case KEY_DIGEST -> keyDigest = OptionalLong.of(body.getLong());
        case SAMPLES -> samples = RowSamples.decode(body);
        case PARTITIONS, WHOLE_KEY_PARTITIONS -> {
          maxBlockBytes = body.getInt(Block.MAX_BYTES);
          decodePartitions(body, tag == WHOLE_KEY_PARTITIONS, partitions, limits);
        }
        default -> in.skipUnknown(tag);
      }
    }
    if (info == null) {
      throw in.damaged("the summary does not describe the table");
    }
    return new Summary(
        info,
        origin,
        maxBlockBytes,
        filterProbes,
        filterPrefixBytes,
        partitions,
        new PartitionLimits(limits),
        rangeDeletes,
        keyDigest,
        samples);
  }

  private void encodePartitions(Encoder out) {
    out.putVarint(maxBlockBytes);
    for (int i = 0; i < partitions.size(); i++) {
      Partition partition = partitions.get(i);
      PartitionLimits.Delta limit = limits.delta(i);
      out.putVarint(limit.shared()).putBytes(limit.rest()).putVarint(partition.blocks());
      out.putVarint(partition.indexOffset()).putVarint(partition.indexLength());
      out.putVarint(partition.filterOffset()).putVarint(partition.filterLines());
    }
  }

  /** Format 1 has each limit whole. */
  private static void decodePartitions(
      Decoder in,
      boolean hasWholeKeys,
      List<Partition> partitions,
      List<PartitionLimits.Delta> limits) {
    for (Key previous = Key.START; in.hasMore(); partitions.add(decodePartition(in))) {
      if (hasWholeKeys) {
        Key limit = Key.of(in.getBytes(KeyRange.MAX_BOUND_BYTES));
        limits.add(PartitionLimits.Delta.of(previous, limit));
        previous = limit;
      } else {
        int shared = in.getInt(limits.isEmpty() ? 0 : limits.getLast().length());
        limits.add(
            new PartitionLimits.Delta(shared, in.getBytes(KeyRange.MAX_BOUND_BYTES - shared)));
      }
    }
  }

  private static Partition decodePartition(Decoder in) {
    return new Partition(
        in.getInt(MAX_BLOCKS_PER_PARTITION),
        in.getCount(),
        in.getInt(Frame.MAX_BYTES),
        in.getCount(),
        in.getInt(Block.MAX_BYTES / BloomFilter.LINE_BYTES));
  }
}
