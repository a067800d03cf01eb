package dev.varve.internal.store;

import dev.varve.internal.io.FileName;
import dev.varve.internal.io.FileNames;
import dev.varve.internal.io.FileType;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.io.StoreDirectory.Numbered;
import dev.varve.internal.io.Transfers;
import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.version.ListedFiles;
import dev.varve.internal.version.ManifestReader;
import dev.varve.internal.version.Version;
import dev.varve.internal.write.LogFormat;
import dev.varve.io.FileSystem;
import dev.varve.io.Memory;
import dev.varve.io.OpenFile;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Works out which files of a directory belong to a store. A marked name shows its store, but a
 * plain name does not.
 *
 * <p>Under a manifest of format 1, a file with a plain name belongs to the store in these cases:
 *
 * <ul>
 *   <li>The manifest lists it.
 *   <li>It is a log with the salt of this store and its number.
 *   <li>It is the next log of the chain, and is empty or starts with zeros or the magic.
 *   <li>It is a table, blob file or draft that starts with the magic, and the manifest has no seal.
 * </ul>
 *
 * <p>The first open that writes replaces that manifest by one of format 2, which lists the store's
 * plain names. Those files keep their names until compaction replaces them.
 */
public final class Ownership {
  /**
   * How a file starts.
   *
   * @param isBlank whether it is empty or starts with zeros, as a crash may leave a new file
   */
  private record Start(boolean hasMagic, boolean isBlank, long salt) {
    static final Start FOREIGN = new Start(false, false, 0);
  }

  private final StoreDirectory directory;
  private final FileNames names;
  private final PagePool pool;

  public Ownership(StoreDirectory directory, PagePool pool) {
    this.directory = directory;
    this.names = directory.names();
    this.pool = pool;
  }

  /**
   * Tells the directory which files are the store's. The manifest must have been read far enough to
   * give a {@link Version}.
   */
  public void establish(ManifestReader manifest, Version version) throws IOException {
    if (manifest.isFormatOne()) {
      listed(version).forEach(names::adopt);
      adoptUnlistedOfFormatOne(version);
    } else if (!manifest.plainNames().isEmpty()) {
      Set<FileName> listed = listed(version);
      for (String recorded : manifest.plainNames()) {
        FileName name = FileName.parse(recorded);
        if (name != null
            && (listed.contains(name)
                || isUnflushedLog(name, version)
                || mayBeOwn(startOf(name, false)))) {
          names.adopt(name);
        }
      }
    }
    ListedFiles.name(directory, version);
  }

  /** The files that any store has written, for when there is no manifest to say which store. */
  public List<FileName> filesOfAnyStore() throws IOException {
    List<FileName> files = new ArrayList<>();
    for (FileName name : directory.numberedFiles()) {
      if (name.type() != Numbered.DRAFT && (!name.isPlain() || startOf(name, false).hasMagic())) {
        files.add(name);
      }
    }
    return files;
  }

  private void adoptUnlistedOfFormatOne(Version version) throws IOException {
    long nextInChain = version.flushed().firstLog() + 1;
    List<FileName> plain =
        directory.numberedFiles().stream()
            .filter(FileName::isPlain)
            .sorted(Comparator.comparingLong(FileName::number))
            .toList();
    Set<FileName> listed = listed(version);
    for (FileName name : plain) {
      if (listed.contains(name)) {
        continue;
      }
      boolean isNext = name.type() == Numbered.LOG && name.number() == nextInChain;
      Start start = startOf(name, isNext);
      boolean isOwn;
      if (name.type() == Numbered.LOG) {
        long salt = LogFormat.salt(version.identity().storeId(), name.number());
        isOwn = start.salt() == salt || (isNext && mayBeOwn(start));
        nextInChain += isOwn && isNext ? 1 : 0;
      } else {
        // A clean close leaves no unlisted files.
        isOwn = start.hasMagic() && version.seal() == null;
      }
      if (isOwn) {
        names.adopt(name);
      }
    }
  }

  private static boolean isUnflushedLog(FileName name, Version version) {
    return name.type() == Numbered.LOG && name.number() >= version.flushed().firstLog();
  }

  private static boolean mayBeOwn(Start start) {
    return start.hasMagic() || start.isBlank();
  }

  /** The plain names that the version's files would have. */
  private static Set<FileName> listed(Version version) {
    Set<FileName> listed = new HashSet<>();
    version.tables().forEach(table -> listed.add(FileName.plain(Numbered.TABLE, table.number())));
    version.blobs().forEach(file -> listed.add(FileName.plain(Numbered.BLOB, file.number())));
    if (version.flushed().firstLog() != Version.NO_LOG) {
      listed.add(FileName.plain(Numbered.LOG, version.flushed().firstLog()));
    }
    return listed;
  }

  private Start startOf(FileName name, boolean isLikelyOwn) throws IOException {
    Path path = directory.file(name);
    if (name.type() == Numbered.DROPPED
        || name.type() == Numbered.CHANGES
        || directory.fileSystem().kind(path) != FileSystem.Kind.FILE) {
      return Start.FOREIGN;
    }
    FileType type =
        switch (name.type()) {
          case LOG, DROPPED, CHANGES -> FileType.LOG;
          case TABLE -> FileType.TABLE;
          case BLOB -> FileType.BLOB;
          case DRAFT -> FileType.MANIFEST;
        };
    Page page = pool.take();
    try (OpenFile file = directory.fileSystem().open(path, FileSystem.Mode.READ)) {
      Memory.fill(page.address(), FileType.HEADER_BYTES, (byte) 0);
      Transfers.readFully(file, 0, page.address(), FileType.HEADER_BYTES);
      return new Start(
          type.hasMagic(page), Memory.getLong(page.address()) == 0, FileType.saltIn(page));
    } catch (NoSuchFileException e) {
      return Start.FOREIGN;
    } catch (AccessDeniedException e) {
      if (isLikelyOwn) {
        throw e; // To pass over the next log would lose its writes.
      }
      return Start.FOREIGN;
    } finally {
      pool.release(page);
    }
  }
}
