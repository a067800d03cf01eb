package dev.varve.internal.io;

import dev.varve.error.CorruptionException;
import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.PagePool;
import dev.varve.io.Allocator;
import dev.varve.io.FileSystem;
import dev.varve.io.Memory;
import dev.varve.io.OpenFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.zip.CRC32C;

/**
 * Reads records up to the first invalid one. {@link #scanTail} then searches the rest of the file,
 * so that the caller can tell damage from a torn tail.
 */
public final class RecordReader implements AutoCloseable {
  /**
   * What follows the last sound record.
   *
   * @param bytes its length, without the zeros of preallocation
   * @param provenSynced how much of the file some record in it shows to have been durable
   * @param records how many sound records with a payload it has
   */
  public record Tail(long bytes, long provenSynced, long records) {}

  /** How the file is read. */
  public enum Reads {
    CACHED,
    /** From the device, past the page cache. */
    UNCACHED,
    /** Through the page cache, with zeros in place of whatever the device fails to read. */
    FORGIVING
  }

  /** The longest range that fits in the window at any offset, even when reads must be aligned. */
  private static final int MAX_LOAD_BYTES = Page.BYTES - Allocator.ALIGNMENT;

  private final Path path;
  private final OpenFile file;
  private final PagePool pool;
  private final boolean passesOverFailedReads;
  private final Page window;
  private final CRC32C crc = new CRC32C();
  private long size;
  private long windowStart;
  private long windowEnd;
  private long salt;
  private int version;
  private boolean headerSound;
  private long start;
  private long end;
  private long typeAndSynced;
  private byte[] payload = new byte[0];
  private int length;

  private RecordReader(FileSystem fileSystem, Path path, PagePool pool, Reads reads)
      throws IOException {
    this.path = path;
    this.passesOverFailedReads = reads == Reads.FORGIVING;
    this.pool = pool;
    window = pool.take();
    try {
      file =
          reads == Reads.UNCACHED
              ? Transfers.openUncached(fileSystem, path)
              : fileSystem.open(path, FileSystem.Mode.READ);
    } catch (Throwable e) {
      pool.release(window);
      throw e;
    }
  }

  /**
   * Opens a file. With a known salt, records can be found even if the header is damaged.
   *
   * @throws CorruptionException if the header is sound but has another salt
   */
  public static RecordReader open(
      FileSystem fileSystem,
      Path path,
      FileType type,
      OptionalLong knownSalt,
      PagePool pool,
      Reads reads)
      throws IOException {
    return new RecordReader(fileSystem, path, pool, reads).begin(type, knownSalt);
  }

  /** The version of the format, if the header is sound. */
  public int version() {
    return version;
  }

  public boolean hasSoundHeader() {
    return headerSound;
  }

  /** Moves to the next record, or returns false if there is no sound one. */
  public boolean next() throws IOException {
    if (!headerSound || !readRecord(end)) {
      return false;
    }
    moveTo(end);
    return true;
  }

  public long salt() {
    return salt;
  }

  /** Goes on after a record that an earlier reader of the file has found. */
  public void skipTo(long recordEnd) {
    end = recordEnd;
  }

  /** Reads the place of the next record again, and returns whether a writer has since filled it. */
  public boolean hasGrown() throws IOException {
    size = file.size();
    windowEnd = 0;
    return headerSound && readRecord(end);
  }

  /** Moves to the next sound record, whatever lies before it. Returns false if there is none. */
  public boolean nextBeyondDamage() throws IOException {
    for (long offset = skipZeros(end); offset < size; offset = skipZeros(offset + 1)) {
      if (readRecord(offset)) {
        moveTo(offset);
        return true;
      }
    }
    return false;
  }

  /** The offset of the current record. */
  public long start() {
    return start;
  }

  public int type() {
    return (int) typeAndSynced & 0xff;
  }

  /** How much of the file was known durable when this record was written. */
  public long synced() {
    return typeAndSynced >>> Byte.SIZE;
  }

  /** The record's payload, valid until the next move. */
  public Decoder payload() {
    return new Decoder(payload, length, path, start);
  }

  /** The offset after the last sound record. */
  public long end() {
    return end;
  }

  /** Searches the rest of the file, at every offset, for sound records. */
  public Tail scanTail() throws IOException {
    long contentEnd = end;
    long provenSynced = 0;
    long records = 0;
    for (long offset = skipZeros(end); offset < size; offset = skipZeros(offset)) {
      if (readRecord(offset)) {
        provenSynced = Math.max(provenSynced, synced());
        records += length > 0 ? 1 : 0;
        offset += RecordFormat.OVERHEAD_BYTES + length;
        contentEnd = offset;
      } else if (Memory.getByte(load(offset++, 1)) != 0) {
        contentEnd = offset;
      }
    }
    return new Tail(contentEnd - end, provenSynced, records);
  }

  @Override
  public void close() {
    try {
      Failures.closeQuietly(file);
    } finally {
      pool.release(window);
    }
  }

  private RecordReader begin(FileType type, OptionalLong knownSalt) throws IOException {
    try {
      readHeader(type, knownSalt);
      return this;
    } catch (Throwable e) {
      close();
      throw e;
    }
  }

  private void moveTo(long offset) {
    start = offset;
    end = offset + RecordFormat.OVERHEAD_BYTES + length;
  }

  /** A record's type is never zero, so none starts where a whole word of zeros does. */
  private long skipZeros(long from) throws IOException {
    long offset = from;
    while (size - offset >= Long.BYTES && Memory.getLong(load(offset, Long.BYTES)) == 0) {
      offset += Long.BYTES - RecordFormat.TYPE_AND_SYNCED_OFFSET;
    }
    return offset;
  }

  private void readHeader(FileType type, OptionalLong knownSalt) throws IOException {
    size = file.size();
    OptionalLong found = OptionalLong.empty();
    if (size >= FileType.HEADER_BYTES) {
      load(0, FileType.HEADER_BYTES);
      found = type.readHeader(window, path);
      version = FileType.versionIn(window);
    }
    headerSound = found.isPresent();
    salt = knownSalt.orElse(found.orElse(0));
    if (headerSound && found.getAsLong() != salt) {
      throw new CorruptionException(
          path, 0, "the file belongs to another store or has another name");
    }
    end = headerSound ? FileType.HEADER_BYTES : 0;
  }

  private boolean readRecord(long offset) throws IOException {
    long room = size - offset - RecordFormat.OVERHEAD_BYTES;
    if (room < 0) {
      return false;
    }
    long header = load(offset, RecordFormat.HEADER_BYTES);
    length = Memory.getInt(header);
    typeAndSynced = Memory.getLong(header + RecordFormat.TYPE_AND_SYNCED_OFFSET);
    if (length < 0
        || length > room
        || type() == 0
        || !RecordFormat.isSoundHeader(header, salt, offset)) {
      return false;
    }
    if (payload.length < length) {
      payload = new byte[length];
    }
    long position = offset + RecordFormat.HEADER_BYTES;
    for (int done = 0; done < length; ) {
      int piece = Math.min(length - done, MAX_LOAD_BYTES);
      Memory.copy(load(position + done, piece), payload, done, piece);
      done += piece;
    }
    crc.reset();
    crc.update(payload, 0, length);
    return Memory.getInt(load(position + length, Integer.BYTES))
        == Checksums.bind((int) crc.getValue(), salt, offset);
  }

  /** Returns the address of a range of the file, moving the window if need be. */
  private long load(long offset, int count) throws IOException {
    if (offset < windowStart || offset + count > windowEnd) {
      long from = offset & -file.alignment();
      int wanted = (int) Math.min(Page.BYTES, size - from);
      int span = (wanted + file.alignment() - 1) & -file.alignment();
      if (passesOverFailedReads) {
        Transfers.readWhatCanBe(file, from, window.address(), wanted);
      } else {
        // The file may have shrunk meanwhile, if a writer has trimmed its preallocated zeros.
        int read = Math.min(wanted, Transfers.readFully(file, from, window.address(), span));
        Memory.fill(window.address() + read, wanted - read, (byte) 0);
      }
      windowStart = from;
      windowEnd = from + wanted;
    }
    return window.address() + (offset - windowStart);
  }
}
