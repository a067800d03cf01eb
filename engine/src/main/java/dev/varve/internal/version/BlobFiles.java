package dev.varve.internal.version;

import dev.varve.internal.entry.NumberMap;
import dev.varve.internal.io.FileType;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The blob files of one keyspace, by number. A file belongs to it while a table refers to it.
 *
 * @param garbageBytes how much of {@code fileBytes} no table refers to
 */
public record BlobFiles(NumberMap<Usage> byNumber, long fileBytes, long garbageBytes) {
  public static final BlobFiles NONE = new BlobFiles(NumberMap.empty(), 0, 0);

  /** A file, and how much of it tables refer to. */
  public record Usage(BlobInfo info, long liveBytes) {
    public long garbageBytes() {
      return info.fileBytes() - FileType.HEADER_BYTES - liveBytes;
    }

    public double garbageShare() {
      return (double) garbageBytes() / info.fileBytes();
    }
  }

  public Collection<Usage> all() {
    return byNumber.values();
  }

  public List<Usage> emptiestFirst() {
    return all().stream()
        .sorted(Comparator.comparingDouble(Usage::garbageShare).reversed())
        .toList();
  }

  public boolean contains(long number) {
    return byNumber.contains(number);
  }

  public BlobFiles without(Set<Long> numbers) {
    BlobFiles rest = this;
    for (long number : numbers) {
      Usage file = byNumber.get(number);
      rest = file == null ? rest : rest.with(new Usage(file.info(), 0));
    }
    return rest;
  }

  /** The files after some have been added, and tables have come and gone. */
  BlobFiles with(List<BlobInfo> newFiles, List<TableInfo> added, List<TableInfo> removed) {
    SortedMap<Long, Usage> files = new TreeMap<>(); // Holds only the files that change.
    for (BlobInfo file : newFiles) {
      if (contains(file.number()) || files.put(file.number(), new Usage(file, 0)) != null) {
        throw new IllegalArgumentException("blob file " + file.number() + " is added twice");
      }
    }
    removed.forEach(table -> count(files, table.properties().blobs(), -1));
    added.forEach(table -> count(files, table.properties().blobs(), 1));
    BlobFiles result = this;
    for (Usage file : files.values()) {
      result = result.with(file);
    }
    return result;
  }

  /** Replaces a file's usage, or removes the file if nothing refers to it any more. */
  private BlobFiles with(Usage file) {
    long number = file.info().number();
    Usage old = byNumber.get(number);
    long otherBytes = fileBytes - (old == null ? 0 : old.info().fileBytes());
    long otherGarbage = garbageBytes - (old == null ? 0 : old.garbageBytes());
    return file.liveBytes() == 0
        ? new BlobFiles(byNumber.with(number, null), otherBytes, otherGarbage)
        : new BlobFiles(
            byNumber.with(number, file),
            otherBytes + file.info().fileBytes(),
            otherGarbage + file.garbageBytes());
  }

  private void count(SortedMap<Long, Usage> files, BlobUses uses, int sign) {
    for (int i = 0; i < uses.size(); i++) {
      long number = uses.file(i);
      Usage old = files.containsKey(number) ? files.get(number) : byNumber.get(number);
      if (old == null || old.garbageBytes() < sign * uses.bytesIn(number)) {
        throw new IllegalArgumentException(
            "a table refers to more than blob file " + number + " has");
      }
      files.put(number, new Usage(old.info(), old.liveBytes() + sign * uses.bytesIn(number)));
    }
  }
}
