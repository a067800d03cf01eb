package dev.varve.internal.table;

import dev.varve.internal.block.Block;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.KeyRange;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.filter.BloomFilter;
import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.Encoder;
import dev.varve.internal.rangedel.Fragments;
import dev.varve.internal.tree.TableInfo;
import java.util.ArrayList;
import java.util.List;

/**
 * The part of a table that stays on the heap: about one key per megabyte of data.
 *
 * @param info the table as the manifest has it, but with no number or size
 * @param maxBlockBytes the largest data block, uncompressed
 * @param filterProbes 0 if the table has no filter that this version knows
 * @param filterPrefixBytes the length of the prefixes that its filters also hold; 0 for none
 */
record Summary(
    TableInfo info,
    Origin origin,
    int maxBlockBytes,
    int filterProbes,
    int filterPrefixBytes,
    List<Partition> partitions,
    Fragments rangeDeletes) {
  static final int MAX_BLOCKS_PER_PARTITION = 128;

  private static final int INFO = 1;
  private static final int FILTER = 2;
  private static final int PARTITIONS = 3;
  private static final int FILTER_PREFIX = 4;
  private static final int RANGE_DELETES = 5;
  private static final int ORIGIN = 6;

  /**
   * Consecutive data blocks with their own index block and filter, which are cached one by one.
   *
   * @param limit above all its keys; the versions of its last key may go on in the next partition
   */
  record Partition(
      Key limit,
      int blocks,
      long indexOffset,
      int indexLength,
      long filterOffset,
      int filterLines) {
    int filterLength() {
      return Frame.HEADER_BYTES + filterLines * BloomFilter.LINE_BYTES;
    }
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
    return out.putSection(PARTITIONS, this::encodePartitions);
  }

  static Summary decode(Decoder in) {
    TableInfo info = null;
    Origin origin = Origin.UNKNOWN;
    int maxBlockBytes = 0;
    int filterProbes = 0;
    int filterPrefixBytes = 0;
    Fragments rangeDeletes = Fragments.NONE;
    List<Partition> partitions = new ArrayList<>();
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
        case PARTITIONS -> {
          maxBlockBytes = body.getInt(Block.MAX_BYTES);
          while (body.hasMore()) {
            partitions.add(decodePartition(body));
          }
        }
        default -> in.skipUnknown(tag);
      }
    }
    if (info == null) {
      throw in.damaged("the summary does not describe the table");
    }
    return new Summary(
        info, origin, maxBlockBytes, filterProbes, filterPrefixBytes, partitions, rangeDeletes);
  }

  private void encodePartitions(Encoder out) {
    out.putVarint(maxBlockBytes);
    for (Partition partition : partitions) {
      out.putBytes(partition.limit().toBytes()).putVarint(partition.blocks());
      out.putVarint(partition.indexOffset()).putVarint(partition.indexLength());
      out.putVarint(partition.filterOffset()).putVarint(partition.filterLines());
    }
  }

  private static Partition decodePartition(Decoder in) {
    return new Partition(
        Key.of(in.getBytes(KeyRange.MAX_BOUND_BYTES)),
        in.getInt(MAX_BLOCKS_PER_PARTITION),
        in.getCount(),
        in.getInt(Frame.MAX_BYTES),
        in.getCount(),
        in.getInt(Block.MAX_BYTES / BloomFilter.LINE_BYTES));
  }
}
