package dev.varve.internal.table;

import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.Fragments;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.version.BlobUses;
import dev.varve.internal.version.TableProperties;
import java.util.Arrays;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Collects the properties of a table as it is written or verified. */
final class PropertiesCollector {
  /** Rows are sampled at even distances in bytes, and the distance doubles when this fills. */
  private final long[] expiries = new long[128];

  private final long[] positions = new long[expiries.length];

  private final SortedMap<Long, Long> blobUses = new TreeMap<>();
  private int sampleCount;
  private long bytesPerSample = 1;
  private long bytesUnsampled;
  private long entries;
  private long deletes;
  private long shadowed;
  private long shadowedBytes;
  private long maxRowBytes;
  private long keyBytes;
  private long valueBytes;
  private long blobBytes;
  private long minSequence = Limits.MAX_SEQUENCE;
  private long maxSequence;
  private long earliestExpiry = Expiry.NEVER;
  private long latestExpiry = Long.MIN_VALUE;
  private boolean isShadowed;

  /** Counts an entry. {@code position} is the result of {@link RowSamples#position}. */
  void add(
      Key key,
      Entry entry,
      long sequence,
      boolean hasNewer,
      @Nullable BlobPointer blob,
      long position) {
    long rowBytes = (long) key.length() + entry.valueLength();
    if (blob != null) {
      blobBytes += blob.storedBytes;
      blobUses.merge(blob.file, (long) blob.storedBytes, Long::sum);
    }
    isShadowed &= hasNewer;
    entries++;
    deletes += entry.kind() == Kind.DELETE ? 1 : 0;
    shadowed += isShadowed ? 1 : 0;
    shadowedBytes += isShadowed ? rowBytes : 0;
    maxRowBytes = Math.max(maxRowBytes, rowBytes);
    isShadowed |= entry.kind() != Kind.MERGE;
    keyBytes += key.length();
    valueBytes += entry.valueLength();
    addSequence(sequence);
    earliestExpiry = Math.min(earliestExpiry, entry.expiresAt());
    latestExpiry = Math.max(latestExpiry, entry.expiresAt());
    sample(entry.expiresAt(), position, 1 + rowBytes);
  }

  long blobBytes() {
    return blobBytes;
  }

  RowSamples samples() {
    long[] chosen = new long[sampleCount == 0 ? 0 : RowSamples.COUNT];
    Arrays.setAll(chosen, i -> positions[(2 * i + 1) * sampleCount / (2 * chosen.length)]);
    return new RowSamples(chosen);
  }

  TableProperties total(Fragments rangeDeletes) {
    rangeDeletes.all().forEach(delete -> addSequence(delete.sequence()));
    Arrays.sort(expiries, 0, sampleCount);
    long quarterExpiry = sampleCount == 0 ? Expiry.NEVER : expiries[sampleCount / 4];
    return new TableProperties(
        entries,
        deletes,
        shadowed,
        rangeDeletes.all().size(),
        keyBytes,
        valueBytes,
        BlobUses.of(blobUses),
        minSequence,
        maxSequence,
        earliestExpiry,
        quarterExpiry,
        latestExpiry,
        maxRowBytes,
        shadowedBytes);
  }

  private void addSequence(long sequence) {
    minSequence = Math.min(minSequence, sequence);
    maxSequence = Math.max(maxSequence, sequence);
  }

  private void sample(long expiresAt, long position, long bytes) {
    bytesUnsampled += bytes;
    while (bytesUnsampled >= bytesPerSample) {
      bytesUnsampled -= bytesPerSample;
      positions[sampleCount] = position;
      expiries[sampleCount++] = expiresAt;
      if (sampleCount == expiries.length) {
        sampleCount /= 2;
        bytesPerSample *= 2;
        for (int i = 0; i < sampleCount; i++) {
          expiries[i] = expiries[2 * i + 1];
          positions[i] = positions[2 * i + 1];
        }
      }
    }
  }
}
