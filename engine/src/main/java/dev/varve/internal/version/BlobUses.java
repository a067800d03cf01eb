package dev.varve.internal.version;

import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.Encoder;
import java.util.Arrays;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** How many bytes of each blob file a table refers to. Immutable, and equal by content. */
public final class BlobUses {
  public static final BlobUses NONE = new BlobUses(new long[0], new long[0]);

  // Arrays, since a table may refer to thousands of files.
  private final long[] files;
  private final long[] bytes;
  private final long totalBytes;

  private BlobUses(long[] files, long[] bytes) {
    this.files = files;
    this.bytes = bytes;
    this.totalBytes = LongStream.of(bytes).sum();
  }

  public static BlobUses of(SortedMap<Long, Long> bytesByFile) {
    return bytesByFile.isEmpty()
        ? NONE
        : new BlobUses(
            bytesByFile.keySet().stream().mapToLong(Long::longValue).toArray(),
            bytesByFile.values().stream().mapToLong(Long::longValue).toArray());
  }

  public int size() {
    return files.length;
  }

  /** The number of a file, by its place in ascending order. */
  public long file(int index) {
    return files[index];
  }

  /** The place of a file; negative if the table does not refer to it. */
  public int indexOf(long file) {
    return Arrays.binarySearch(files, file);
  }

  public long bytesIn(long file) {
    int index = indexOf(file);
    return index < 0 ? 0 : bytes[index];
  }

  /** Adds the bytes used in each file to running sums, or subtracts them if the sign is -1. */
  public void addTo(Map<Long, Long> bytesByFile, int sign) {
    for (int i = 0; i < files.length; i++) {
      bytesByFile.merge(files[i], sign * bytes[i], Long::sum);
    }
  }

  public long totalBytes() {
    return totalBytes;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof BlobUses uses
        && Arrays.equals(files, uses.files)
        && Arrays.equals(bytes, uses.bytes);
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(files) + Arrays.hashCode(bytes);
  }

  void encode(Encoder out) {
    out.putVarint(files.length);
    for (int i = 0; i < files.length; i++) {
      out.putVarint(files[i]).putVarint(bytes[i]);
    }
  }

  static BlobUses decode(Decoder in) {
    SortedMap<Long, Long> uses = new TreeMap<>();
    for (int left = in.getInt(in.remaining()); left > 0; left--) {
      long file = in.getCount();
      long used = in.getCount();
      if (used == 0 || uses.put(file, used) != null) {
        throw in.damaged("a table's list of blob files is malformed");
      }
    }
    return of(uses);
  }
}
