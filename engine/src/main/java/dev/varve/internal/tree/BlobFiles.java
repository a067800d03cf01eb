package dev.varve.internal.tree;

import dev.varve.internal.io.FileType;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** The blob files of one keyspace, by number. A file belongs to it while a table refers to it. */
public record BlobFiles(SortedMap<Long, Usage> byNumber) {
  public static final BlobFiles NONE = new BlobFiles(Collections.emptySortedMap());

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
    return byNumber.containsKey(number);
  }

  public long fileBytes() {
    return all().stream().mapToLong(file -> file.info().fileBytes()).sum();
  }

  public long garbageBytes() {
    return all().stream().mapToLong(Usage::garbageBytes).sum();
  }

  /** The files after some have been added, and tables have come and gone. */
  BlobFiles with(List<BlobInfo> newFiles, List<TableInfo> added, List<TableInfo> removed) {
    SortedMap<Long, Usage> files = new TreeMap<>(byNumber);
    for (BlobInfo file : newFiles) {
      if (files.put(file.number(), new Usage(file, 0)) != null) {
        throw new IllegalArgumentException("blob file " + file.number() + " is added twice");
      }
    }
    removed.forEach(table -> count(files, table.contents().blobs(), -1));
    added.forEach(table -> count(files, table.contents().blobs(), 1));
    files.values().removeIf(file -> file.liveBytes() == 0);
    return new BlobFiles(Collections.unmodifiableSortedMap(files));
  }

  private static void count(SortedMap<Long, Usage> files, BlobUses uses, int sign) {
    for (int i = 0; i < uses.size(); i++) {
      long number = uses.file(i);
      Usage old = files.get(number);
      if (old == null || old.garbageBytes() < sign * uses.bytesIn(number)) {
        throw new IllegalArgumentException(
            "a table refers to more than blob file " + number + " has");
      }
      files.put(number, new Usage(old.info(), old.liveBytes() + sign * uses.bytesIn(number)));
    }
  }
}
