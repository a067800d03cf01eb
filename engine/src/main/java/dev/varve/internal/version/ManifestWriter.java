package dev.varve.internal.version;

import static java.util.Objects.requireNonNull;

import dev.varve.error.StoreException;
import dev.varve.internal.io.Checksums;
import dev.varve.internal.io.DirectoryGuard;
import dev.varve.internal.io.Encoder;
import dev.varve.internal.io.FileType;
import dev.varve.internal.io.RecordWriter;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.memory.PagePool;
import dev.varve.io.DisplacedException;
import dev.varve.io.FileSystem;
import dev.varve.io.NoSpaceException;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Makes edits durable, for one thread at a time. A manifest starts with an edit that builds the
 * whole version from nothing, and later edits are appended. It is replaced by writing a draft and
 * renaming that over it.
 */
public final class ManifestWriter implements AutoCloseable {
  static final int EDIT_RECORD = 1;

  /** An optional first record. It lists, as text, the plain names of files kept from format 1. */
  public static final int PLAIN_NAMES_RECORD = 2;

  /**
   * An empty record, written while changes are kept. It tells a change feed in another process that
   * the edit before it is durable and in effect.
   */
  public static final int MARK_RECORD = 3;

  private final StoreDirectory directory;
  private final PagePool pool;
  private final long slackBytes;
  private final DirectoryGuard guard;
  private final Reserve reserve;
  private @Nullable RecordWriter file;

  /** An upper bound on the size of the version in a new file. */
  private long versionBytes;

  private long replaceAtBytes;
  private boolean mayBeOnDisk;

  /**
   * For an open directory. The file is replaced once its edits outweigh the version at its start by
   * {@code slackBytes}.
   */
  public ManifestWriter(StoreDirectory directory, PagePool pool, long slackBytes) {
    this.directory = directory;
    this.pool = pool;
    this.slackBytes = slackBytes;
    reserve = new Reserve(directory, pool);
    guard = requireNonNull(DirectoryGuard.of(directory.fileSystem()));
  }

  /**
   * Records an edit that leads to {@code result}. After a failure the edit may or may not be on
   * disk, so the next call writes a new file.
   */
  public void commit(Edit edit, Version result) throws IOException {
    mayBeOnDisk = false;
    RecordWriter current = file;
    if (current == null || current.end() >= replaceAtBytes) {
      replace(result);
      return;
    }
    try {
      // Check that the new files exist, since the commit leads to deleting the ones they replace.
      ListedFiles.requireAdded(directory, edit);
      ListedFiles.requireFirstLog(directory, result);
      if (!edit.all(Edit.Flushed.class).isEmpty()) {
        // A flush acknowledges writes, so it checks as much as a sync of the log does.
        guard.requireListedFiles();
      }
      // Never append to a manifest that somebody has restored in place of ours.
      guard.requireManifest();
      mayBeOnDisk = true;
      long start = current.end();
      write(current, edit);
      versionBytes += current.end() - start;
      guard.requireManifest();
      guard.setFirstLog(result.flushed().firstLog());
    } catch (Throwable e) {
      close();
      throw e;
    }
  }

  /** Like {@link #commit}, but writes into the {@link Reserve} if the disk is full. */
  public void commitEvenOnFullDisk(Edit edit, Version result) throws IOException {
    boolean anyOnDisk = false;
    try {
      try {
        commit(edit, result);
        return;
      } catch (NoSpaceException full) {
        anyOnDisk = mayBeOnDisk;
      }
      Path reserved = reserve.take().orElse(null);
      if (reserved == null) {
        replace(result); // Into the space that take() has freed, if there was a reserve.
      } else {
        reserve.keepManifest();
        replace(result, reserved, FileSystem.Mode.WRITE);
      }
    } finally {
      mayBeOnDisk |= anyOnDisk;
    }
  }

  /** Keeps space aside for {@link #commitEvenOnFullDisk}. Returns whether it has enough. */
  public boolean replenishReserve(Version version) {
    if (versionBytes == 0 || !reserve.holds(versionBytes)) {
      try {
        reserveFor(version);
      } catch (IOException | StoreException triedAgainByTheNextCall) {
        return false;
      }
    }
    return true;
  }

  /** Makes the reserve large enough for a version. */
  public void reserveFor(Version version) throws IOException {
    versionBytes = (long) plainNames().length() + EditCodec.encode(version.toEdit()).length();
    if (!reserve.holds(versionBytes)) {
      reserve.replenish(versionBytes);
    }
  }

  /**
   * Starts a new file that holds {@code version}. The rename is the commit point.
   *
   * @throws DisplacedException if a file that the version lists is gone
   */
  public void replace(Version version) throws IOException {
    mayBeOnDisk = false;
    Path draft = directory.file(StoreDirectory.Numbered.DRAFT, directory.newFileNumber());
    replace(version, draft, FileSystem.Mode.CREATE);
  }

  private void replace(Version version, Path draft, FileSystem.Mode mode) throws IOException {
    mayBeOnDisk = false;
    close();
    ListedFiles.requireAll(directory, version);
    try {
      RecordWriter next =
          RecordWriter.open(
              directory.fileSystem(), draft, mode, FileType.MANIFEST, Checksums.newSalt(), pool);
      file = next;
      writePlainNames(next);
      write(next, version.toEdit());
      if (mode == FileSystem.Mode.CREATE) {
        reserve.keepManifestIfShort(next.end());
      }
      guard.expectManifest(draft);
      mayBeOnDisk = true;
      directory.fileSystem().rename(draft, directory.manifest());
      guard.manifestRenamed(next::requireSyncedContent);
      directory.sync();
      guard.requireManifest();
      guard.setFirstLog(version.flushed().firstLog());
      versionBytes = next.end();
      replaceAtBytes = 2 * next.end() + slackBytes;
    } catch (Throwable e) {
      close();
      if (mode == FileSystem.Mode.CREATE) {
        directory.discard(draft);
      }
      throw e;
    }
  }

  /** Appends a mark, unsynced. If that fails, the next commit writes a new file. */
  public void mark() {
    RecordWriter current = file;
    try {
      if (current != null) {
        current.append(MARK_RECORD, new byte[0], 0);
      }
    } catch (IOException | RuntimeException leftToTheNextCommit) {
      close();
    }
  }

  /** The offset after the last record, or 0 if the next commit will start a new file. */
  public long end() {
    return file == null ? 0 : file.end();
  }

  /** False only if the last commit failed before it could have had any effect. */
  public boolean lastCommitMayBeOnDisk() {
    return mayBeOnDisk;
  }

  @Override
  public void close() {
    if (file != null) {
      guard.manifestClosing();
      RecordWriter closing = file;
      file = null;
      closing.close();
    }
  }

  private Encoder plainNames() {
    Encoder names = new Encoder();
    directory.names().plainNames().forEach(names::putString);
    return names;
  }

  private void writePlainNames(RecordWriter next) throws IOException {
    Encoder names = plainNames();
    if (names.length() > 0) {
      next.append(PLAIN_NAMES_RECORD, names.array(), names.length());
    }
  }

  private static void write(RecordWriter file, Edit edit) throws IOException {
    Encoder encoded = EditCodec.encode(edit);
    file.append(EDIT_RECORD, encoded.array(), encoded.length());
    file.sync();
  }
}
