package dev.varve.internal.manifest;

import dev.varve.internal.io.Checksums;
import dev.varve.internal.io.Encoder;
import dev.varve.internal.io.FileType;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.log.RecordWriter;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.tree.Catalog;
import dev.varve.internal.tree.Edit;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Makes edits durable, for one thread at a time. The file starts with a whole catalog, goes on with
 * edits, and is replaced by renaming a new one over it.
 */
public final class ManifestWriter implements AutoCloseable {
  static final int EDIT_RECORD = 1;

  private final StoreDirectory directory;
  private final PagePool pool;
  private final long slackBytes;
  private @Nullable RecordWriter file;
  private long replaceAtBytes;
  private boolean mayBeOnDisk;

  /** The file is replaced once its edits outweigh its first record by {@code slackBytes}. */
  public ManifestWriter(StoreDirectory directory, PagePool pool, long slackBytes) {
    this.directory = directory;
    this.pool = pool;
    this.slackBytes = slackBytes;
  }

  /**
   * Records an edit that leads to {@code result}. After a failure the edit may or may not be on
   * disk, so the next call writes a new file.
   */
  public void commit(Edit edit, Catalog result) throws IOException {
    RecordWriter current = file;
    if (current == null || current.end() >= replaceAtBytes) {
      replace(result);
      return;
    }
    try {
      mayBeOnDisk = true;
      write(current, edit);
    } catch (IOException | RuntimeException | Error e) {
      close();
      throw e;
    }
  }

  /** Starts a new file that holds {@code catalog}. The rename is the commit point. */
  public void replace(Catalog catalog) throws IOException {
    close();
    mayBeOnDisk = false;
    Path draft = directory.file(StoreDirectory.Numbered.DRAFT, directory.newFileNumber());
    try {
      RecordWriter next =
          RecordWriter.create(
              directory.fileSystem(), draft, FileType.MANIFEST, Checksums.newSalt(), pool);
      file = next;
      write(next, catalog.toEdit());
      mayBeOnDisk = true;
      directory.fileSystem().rename(draft, directory.manifest());
      directory.sync();
      replaceAtBytes = 2 * next.end() + slackBytes;
    } catch (IOException | RuntimeException | Error e) {
      close();
      directory.discard(draft);
      throw e;
    }
  }

  /** False only if the last commit failed before it could have had any effect. */
  public boolean lastCommitMayBeOnDisk() {
    return mayBeOnDisk;
  }

  @Override
  public void close() {
    if (file != null) {
      file.close();
      file = null;
    }
  }

  private static void write(RecordWriter file, Edit edit) throws IOException {
    Encoder encoded = EditCodec.encode(edit);
    file.append(EDIT_RECORD, encoded.array(), encoded.length());
    file.sync();
  }
}
