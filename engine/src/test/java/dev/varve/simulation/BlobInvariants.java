package dev.varve.simulation;

import static dev.varve.simulation.TreeInvariants.require;

import dev.varve.internal.io.FileType;
import dev.varve.internal.table.BlobExtent;
import dev.varve.internal.version.BlobFiles;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Checks what each version says of its blob files against the rows that refer to them. */
final class BlobInvariants {
  private BlobInvariants() {}

  /** {@code extents} has one entry for each separated value in the keyspace's tables. */
  static void check(BlobFiles files, List<BlobExtent> extents) {
    Map<Long, List<BlobExtent>> byFile =
        extents.stream()
            .sorted(Comparator.comparingLong(BlobExtent::offset))
            .collect(Collectors.groupingBy(BlobExtent::file));
    require(
        byFile.keySet().equals(Set.copyOf(files.byNumber().numbers())),
        "The listed blob files are not those that rows refer to:",
        byFile.keySet());
    for (BlobFiles.Usage file : files.all()) {
      long end = FileType.HEADER_BYTES;
      long liveBytes = 0;
      for (BlobExtent extent : byFile.get(file.info().number())) {
        require(extent.offset() >= end, "Two rows share the bytes of", extent);
        end = extent.offset() + extent.length();
        liveBytes += extent.length();
      }
      require(end <= file.info().fileBytes(), "A value juts out of", file);
      require(liveBytes == file.liveBytes(), "Rows refer to other live bytes than", file);
    }
  }
}
