package dev.varve.internal.io;

import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.PageArena;
import dev.varve.internal.memory.PagePool;
import dev.varve.internal.scheduler.Padded;
import dev.varve.internal.scheduler.Stripes;
import dev.varve.io.DisplacedException;
import dev.varve.io.FileSystem;
import dev.varve.io.Memory;
import dev.varve.io.OpenFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Appends records to a new file. One thread at a time appends, and one at a time syncs. After a
 * failed append the owner must not append again, and after a failed sync it must not sync again.
 *
 * <p>Records are written with {@code pwrite}. Writing to a mapping takes a sixth of the time, but a
 * failing disk would then throw an {@code InternalError} at an arbitrary place in the application,
 * and a slow disk would hold up the garbage collector.
 */
public final class RecordWriter extends Padded implements AutoCloseable {
  /** The content of a record. */
  public interface Payload {
    /** Its first {@link #length()} bytes count. */
    byte[] array();

    int length();
  }

  /** How full the buffer may get while still leaving room for a record's checksum. */
  private static final int BUFFER_BYTES = Page.BYTES - Integer.BYTES;

  /**
   * An append up to this long needs no page, so it avoids the lock that all stores of a budget
   * share.
   */
  private static final int SHORT_BUFFER_BYTES = 4 << 10;

  private static final long MIN_GROWTH_BYTES = 4 << 10;
  private static final long MAX_GROWTH_BYTES = 4 << 20;

  /**
   * The smallest run of zeros that is written ahead of the records. Linux sizes a folio of the page
   * cache by the write that creates it, and sets up one large folio three times as fast as its
   * pages one by one. But a sync writes a whole folio, so the runs grow only while no sync comes.
   */
  private static final int MIN_FOLIO_BYTES = 16 << 10;

  private static final int MAX_FOLIO_BYTES = 128 << 10;

  /**
   * A folio is at most this fraction of the unsynced bytes. Zeros are written ahead only for
   * appends of at most this fraction of a folio, since longer ones gain nothing.
   */
  private static final int FOLIO_DIVISOR = 8;

  /**
   * A write walks all file system blocks of its folio, so a folio is sized for this many appends.
   */
  private static final int APPENDS_PER_FOLIO = 256;

  /**
   * Room for two empty records, so that a log can still be marked and ended once the disk is full.
   */
  private static final int SPARE_BYTES = 2 * RecordFormat.OVERHEAD_BYTES;

  /** Copying these allocates nothing, which filling a range would. */
  private static final byte[] ZEROS = new byte[MIN_FOLIO_BYTES];

  private final OpenFile file;
  private final Path path;
  private final long salt;
  private final PagePool pool;
  private final PageArena arena;
  private final @Nullable DirectoryGuard guard;
  private final CRC32C crc = new CRC32C();

  /**
   * The identity of the file, if it is a log. A manifest gets renamed, so its writer tracks that.
   */
  private @Nullable Object logIdentity;

  /** The buffer of a long append. It is kept only if an {@code Error} has stopped its release. */
  private @Nullable Page borrowed;

  /** An address in {@link #arena}, or 0 before the first short append. */
  private long shortBuffer;

  // The address of an append's buffer, where in the file it belongs, and how much it holds.
  private long buffer;
  private long bufferPosition;
  private int buffered;

  private long allocatedBytes;
  private long zeroedBytes;
  private volatile long end = FileType.HEADER_BYTES;
  private volatile long synced;

  // Where the last record starts, and the last that was synced; 0 for none.
  private volatile long lastRecord;
  private volatile long lastSyncedRecord;

  private RecordWriter(
      FileSystem fileSystem, Path path, FileSystem.Mode mode, long salt, PagePool pool)
      throws IOException {
    this.path = path;
    this.salt = salt;
    this.pool = pool;
    arena = new PageArena(pool);
    guard = DirectoryGuard.of(fileSystem);
    file = fileSystem.open(path, mode);
  }

  /** Creates a file with its header, and syncs nothing. */
  public static RecordWriter create(
      FileSystem fileSystem, Path path, FileType type, long salt, PagePool pool)
      throws IOException {
    return open(fileSystem, path, FileSystem.Mode.CREATE, type, salt, pool);
  }

  /** As {@link #create}. With {@code WRITE} it takes an existing file of zeros. */
  public static RecordWriter open(
      FileSystem fileSystem,
      Path path,
      FileSystem.Mode mode,
      FileType type,
      long salt,
      PagePool pool)
      throws IOException {
    Page page = pool.take();
    try {
      RecordWriter writer = new RecordWriter(fileSystem, path, mode, salt, pool);
      try {
        type.writeHeader(page, salt);
        Transfers.writeFully(writer.file, 0, page.address(), FileType.HEADER_BYTES);
        if (type == FileType.LOG && writer.guard != null) {
          writer.logIdentity = writer.guard.identityOf(path);
        }
        return writer;
      } catch (Throwable e) {
        writer.close();
        throw e;
      }
    } finally {
      pool.release(page);
    }
  }

  /** The offset after the last record. */
  public long end() {
    return end;
  }

  /**
   * Reserves disk space for some records, and for two empty ones after them. A sync is cheaper when
   * the file's size has not changed.
   */
  public void preallocate(int records, long payloadBytes) throws IOException {
    long needed = end + (long) records * RecordFormat.OVERHEAD_BYTES + payloadBytes;
    long start = Math.max(zeroedBytes, (end + MIN_FOLIO_BYTES - 1) & -MIN_FOLIO_BYTES);
    int folioBytes =
        Math.clamp(
            Long.highestOneBit(
                Math.min((end - synced) / FOLIO_DIVISOR, (needed - end) * APPENDS_PER_FOLIO)),
            MIN_FOLIO_BYTES,
            MAX_FOLIO_BYTES);
    if (needed > start && needed - end <= folioBytes / FOLIO_DIVISOR) {
      long limit = (start + folioBytes) & -folioBytes;
      growTo(Math.max(limit, needed + SPARE_BYTES));
      writeZeros(start, (int) (limit - start));
    } else {
      growTo(needed + SPARE_BYTES);
    }
  }

  /** Appends a record. Only an {@link IOException} may leave a part of it in the file. */
  public void append(int type, byte[] payload, int length) throws IOException {
    try {
      beginAppend(takePage().address()); // A log that takes no batch then holds no buffer.
      endAppend(buffer(type, payload, length));
    } finally {
      releasePage();
    }
  }

  /** The same for one record or more, with one write for each page of them. */
  public void append(int type, List<? extends Payload> payloads) throws IOException {
    long bytes = 0;
    for (int i = 0; i < payloads.size(); i++) {
      bytes += RecordFormat.OVERHEAD_BYTES + payloads.get(i).length();
    }
    try {
      beginAppend(bytes <= SHORT_BUFFER_BYTES ? shortBufferFor(bytes) : takePage().address());
      long last = 0;
      for (int i = 0; i < payloads.size(); i++) {
        last = buffer(type, payloads.get(i).array(), payloads.get(i).length());
      }
      endAppend(last);
    } finally {
      releasePage();
    }
  }

  /**
   * Makes durable the records that were appended before this call.
   *
   * @throws DisplacedException if a reopen of the store would not find them
   */
  public void sync() throws IOException {
    long covered = end;
    long last = lastRecord;
    file.sync();
    if (guard != null) {
      // If an older copy has overwritten the file, one of these two records is missing from it,
      // whether or not we have appended since.
      requireRecords(lastSyncedRecord, last);
      if (logIdentity != null) {
        guard.requireLog(path, logIdentity);
      }
    }
    lastSyncedRecord = last;
    synced = covered;
  }

  /** Throws {@link DisplacedException} if somebody has written over what was last synced. */
  public void requireSyncedContent() throws IOException {
    requireRecords(lastSyncedRecord, 0);
  }

  /** Gives back the space that was reserved and not used. */
  public void trim() throws IOException {
    if (allocatedBytes > end) {
      file.truncate(end);
      allocatedBytes = end;
    }
  }

  /** Gives back its memory. A later append takes what it needs again. */
  public void releaseBuffers() {
    releasePage();
    shortBuffer = 0;
    arena.close();
  }

  @Override
  public void close() {
    releaseBuffers();
    Failures.closeQuietly(file);
  }

  /**
   * A thread keeps to its own part of the buffer if it can, which then stays in its core's cache.
   */
  private long shortBufferFor(long bytes) {
    if (shortBuffer == 0) {
      shortBuffer = arena.allocate(SHORT_BUFFER_BYTES, 1);
    }
    long partBytes = SHORT_BUFFER_BYTES / Stripes.PER_COMMIT;
    return shortBuffer + (bytes <= partBytes ? Stripes.own(Stripes.PER_COMMIT) * partBytes : 0);
  }

  private void beginAppend(long address) {
    buffer = address;
    bufferPosition = end;
    buffered = 0;
  }

  /** Adds a record to the buffer, which is written whenever it is full. Returns where it starts. */
  private long buffer(int type, byte[] payload, int length) throws IOException {
    if (buffered + RecordFormat.HEADER_BYTES > BUFFER_BYTES) {
      writeBuffer();
    }
    long start = bufferPosition + buffered;
    long typeAndSynced = type | synced << Byte.SIZE;
    long header = buffer + buffered;
    Memory.putInt(header, length);
    Memory.putLong(header + RecordFormat.TYPE_AND_SYNCED_OFFSET, typeAndSynced);
    Memory.putInt(
        header + RecordFormat.CHECK_OFFSET,
        RecordFormat.headerCheck(salt, start, length, typeAndSynced));
    buffered += RecordFormat.HEADER_BYTES;
    crc.reset();
    for (int done = 0; done < length; ) {
      if (buffered == BUFFER_BYTES) {
        writeBuffer();
      }
      int piece = Math.min(length - done, BUFFER_BYTES - buffered);
      Memory.copy(payload, done, buffer + buffered, piece);
      crc.update(payload, done, piece);
      buffered += piece;
      done += piece;
    }
    Memory.putInt(buffer + buffered, Checksums.bind((int) crc.getValue(), salt, start));
    buffered += Integer.BYTES;
    return start;
  }

  private void endAppend(long last) throws IOException {
    writeBuffer();
    lastRecord = last;
    end = bufferPosition;
  }

  private void writeBuffer() throws IOException {
    Transfers.writeFully(file, bufferPosition, buffer, buffered);
    bufferPosition += buffered;
    buffered = 0;
  }

  private Page takePage() {
    if (borrowed == null) {
      borrowed = pool.take();
    }
    return borrowed;
  }

  private void releasePage() {
    if (borrowed != null) {
      pool.release(borrowed);
      borrowed = null;
    }
  }

  private void requireRecords(long first, long second) throws IOException {
    Page page = pool.take();
    try {
      if (!hasRecord(first, page.address()) || !hasRecord(second, page.address())) {
        throw new DisplacedException(path, "The file was overwritten while in use");
      }
    } finally {
      pool.release(page);
    }
  }

  private boolean hasRecord(long offset, long buffer) throws IOException {
    return offset == 0
        || (Transfers.readFully(file, offset, buffer, RecordFormat.HEADER_BYTES)
                == RecordFormat.HEADER_BYTES
            && RecordFormat.isSoundHeader(buffer, salt, offset));
  }

  private void growTo(long needed) throws IOException {
    if (needed > allocatedBytes) {
      long size = needed + Math.clamp(end, MIN_GROWTH_BYTES, MAX_GROWTH_BYTES);
      long from = Math.max(allocatedBytes, end);
      file.allocate(from, size - from);
      allocatedBytes = size;
    }
  }

  private void writeZeros(long start, int bytes) throws IOException {
    Page page = takePage();
    try {
      for (int done = 0; done < bytes; done += ZEROS.length) {
        Memory.copy(ZEROS, 0, page.address() + done, ZEROS.length);
      }
      Transfers.writeFully(file, start, page.address(), bytes);
      zeroedBytes = start + bytes;
    } finally {
      releasePage();
    }
  }
}
