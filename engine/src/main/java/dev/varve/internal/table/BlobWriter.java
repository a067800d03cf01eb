package dev.varve.internal.table;

import dev.varve.internal.entry.Entry;
import dev.varve.internal.io.FileType;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.version.BlobInfo;
import dev.varve.io.FileSystem;
import dev.varve.options.ReadMode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes values to blob files. Closing it deletes them, unless they were handed over. */
public final class BlobWriter implements AutoCloseable {
  private record Open(long number, long salt, FrameWriter frames, ChunkWriter chunks) {}

  private final TableContext context;
  private final TableSettings settings;
  private final TableBuffers buffers;
  private final BlobPointer pointer = new BlobPointer();
  private final List<Path> files = new ArrayList<>();
  private final List<BlobInfo> finished = new ArrayList<>();
  private @Nullable Open open;

  public BlobWriter(TableContext context, TableSettings settings) {
    this.context = context;
    this.settings = settings;
    this.buffers = new TableBuffers(context.pool(), settings);
  }

  /** Appends a value that is not empty. The pointer lasts until the next call. */
  public BlobPointer add(Entry entry) throws IOException {
    if (open != null && open.frames().offset() >= settings.tuning().tableBytes()) {
      endFile();
    }
    Open file = open != null ? open : startFile();
    file.frames().writeDictionaryIfDue();
    pointer.file = file.number();
    pointer.offset = file.frames().offset();
    file.chunks().append(entry);
    pointer.storedBytes = (int) (file.frames().offset() - pointer.offset);
    context.counters().blobBytesWritten.add(pointer.storedBytes);
    BlobPointer old = entry instanceof RunCursor row ? row.blobPointer() : null;
    context.counters().blobBytesCopied.add(old == null ? 0 : old.storedBytes);
    return pointer;
  }

  /** Syncs the last file, and lists all of them. */
  public List<BlobInfo> finish() throws IOException {
    endFile();
    return finished;
  }

  /** Leaves the files to the caller. */
  public void handOver() {
    files.clear();
  }

  @Override
  public void close() {
    try (buffers) {
      Open file = open;
      open = null;
      if (file != null) {
        file.frames().close();
      }
      while (!files.isEmpty()) {
        context.directory().discard(files.removeLast());
      }
    }
  }

  private Open startFile() throws IOException {
    StoreDirectory directory = context.directory();
    long number = directory.newFileNumber();
    long salt = directory.names().newSalt(number);
    files.add(directory.file(StoreDirectory.Numbered.BLOB, number));
    FrameWriter frames =
        new FrameWriter(
            directory.fileSystem().open(files.getLast(), FileSystem.Mode.CREATE),
            FileType.BLOB,
            salt,
            buffers);
    open = new Open(number, salt, frames, new ChunkWriter(frames, buffers.work()));
    return open;
  }

  private void endFile() throws IOException {
    Open file = open;
    if (file != null) {
      file.frames().finish(settings.readMode() != ReadMode.DIRECT);
      file.frames().close();
      open = null;
      finished.add(
          new BlobInfo(
              file.number(), file.salt(), file.frames().offset(), buffers.compressor().codec()));
    }
  }
}
