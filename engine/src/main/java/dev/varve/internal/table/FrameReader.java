package dev.varve.internal.table;

import dev.varve.error.CorruptionException;
import dev.varve.internal.block.Block;
import dev.varve.internal.block.Codecs;
import dev.varve.internal.entry.ChunkSink;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.io.CachedFile;
import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.FileType;
import dev.varve.internal.io.ReadGroup;
import dev.varve.internal.io.StoreDirectory;
import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.Scratch;
import dev.varve.internal.version.BlobInfo;
import dev.varve.internal.version.TableInfo;
import dev.varve.io.Allocator;
import dev.varve.io.Memory;
import dev.varve.options.ReadMode;
import java.nio.file.Path;
import java.util.OptionalLong;

/** Reads, checks and decodes the frames of one table or blob file. Thread-safe. */
final class FrameReader implements AutoCloseable {
  /** Stands for the codec of a table that has not been described yet. */
  static final int ANY_CODEC = -1;

  private static final int FOOTER_BYTES = Frame.HEADER_BYTES + Frame.POINTER_BYTES;

  /**
   * Chunks hardly ever shrink this much. The bound keeps a false length from exhausting the heap.
   */
  private static final int MAX_COMPRESSION_RATIO = Limits.CHUNK_BYTES / Frame.HEADER_BYTES;

  private final TableContext context;
  private final FileType fileType;
  private final long salt;
  private final long fileBytes;
  private final int fileCodec;
  private final CachedFile file;
  private final FileDictionary dictionary;

  FrameReader(TableContext context, TableInfo info, ReadMode mode) {
    this(
        context,
        context.directory().file(StoreDirectory.Numbered.TABLE, info.number()),
        FileType.TABLE,
        info.salt(),
        info.fileBytes(),
        info.codec(),
        mode);
  }

  FrameReader(TableContext context, BlobInfo info, ReadMode mode) {
    this(
        context,
        context.directory().file(StoreDirectory.Numbered.BLOB, info.number()),
        FileType.BLOB,
        info.salt(),
        info.fileBytes(),
        info.codec(),
        mode);
  }

  FrameReader(
      TableContext context,
      Path path,
      FileType fileType,
      long salt,
      long fileBytes,
      int fileCodec,
      ReadMode mode) {
    this.context = context;
    this.fileType = fileType;
    this.salt = salt;
    this.fileBytes = fileBytes;
    this.fileCodec = fileCodec;
    dictionary = new FileDictionary(context, this);
    file =
        new CachedFile(
            context.directory().fileSystem(),
            context.descriptors(),
            context.pool(),
            context.parkedReads(),
            path,
            mode,
            () -> context.readsFellBack().set(true));
  }

  /** The room that a read of that length may need, however it is aligned. */
  static int bufferBytes(int length) {
    return Math.min(length, Page.BYTES - 2 * Allocator.ALIGNMENT) + 2 * Allocator.ALIGNMENT;
  }

  Path path() {
    return file.path();
  }

  void reopen() {
    file.reopen();
  }

  long fileBytes() {
    return fileBytes;
  }

  /** Reads a range of the file into a page, and returns where in the page it starts. */
  int read(long offset, int length, Page page) {
    if (!isInFile(offset, length)) {
      throw damaged(Math.max(0, offset), "a pointer leads outside the file");
    }
    try {
      return file.read(offset, length, page);
    } catch (CorruptionException e) {
      throw context.damage().report(e);
    }
  }

  /** Reads one frame of a known length into a page, checks it, and returns where it starts. */
  int readFrame(long offset, int length, int type, Page page, boolean verify) {
    int at = read(offset, Math.min(length, Frame.MAX_BYTES), page);
    check(page, at, Math.min(length, Frame.MAX_BYTES), offset, type, verify);
    return at;
  }

  /** Adds a frame to a group of reads. Returns false if it cannot be added. */
  boolean addTo(ReadGroup group, long offset, int length) {
    return mayBeFrame(offset, length) && group.add(file, offset, length);
  }

  /** Where a group has put a frame, which is yet to be checked; or {@link ReadGroup#MISSING}. */
  int findIn(ReadGroup group, long offset, int length) {
    return mayBeFrame(offset, length) ? group.find(file, offset, length) : ReadGroup.MISSING;
  }

  /** Checks a frame of which {@code available} bytes are in the page. */
  void check(Page page, int at, int available, long offset, int type, boolean verify) {
    long frame = page.address() + at;
    if (Frame.length(frame) > available
        || (verify && !Frame.checksumMatches(page, at, salt, offset))) {
      throw damaged(offset, "a block fails its checksum");
    }
    if (Frame.type(frame) != type || Frame.rawLength(frame) > Block.MAX_BYTES) {
      throw damaged(offset, "a block is not of the expected type or size");
    }
  }

  /** Puts the raw bytes of a checked frame at {@code toOffset}. */
  void decode(Page page, int at, long offset, Page to, int toOffset) {
    long frame = page.address() + at;
    int encoding = Frame.encoding(frame);
    int codec = encoding & Codecs.MASK;
    int lead = (encoding & Codecs.WITH_DICTIONARY) == 0 ? 0 : FileDictionary.POINTER_BYTES;
    int stored = Frame.length(frame) - Frame.HEADER_BYTES - lead;
    boolean isKnown =
        (codec == Codecs.NONE || codec == fileCodec || fileCodec == ANY_CODEC)
            && (lead == 0 || (codec == Codecs.ZSTD && stored > 0));
    byte[] shared = isKnown && lead > 0 ? dictionary.get(frame + Frame.HEADER_BYTES) : null;
    if (!isKnown
        || !context
            .decompressor()
            .decompress(
                encoding & ~Codecs.WITH_DICTIONARY,
                shared,
                page,
                at + Frame.HEADER_BYTES + lead,
                stored,
                to,
                toOffset,
                Frame.rawLength(frame))) {
      throw damaged(offset, "a block cannot be decompressed");
    }
  }

  /** Opens a block that was just decoded, and checks that it is safe to read. */
  void openChecked(Block block, long address, int length, long offset) {
    block.open(address);
    if (!block.isWellFormed(length)) {
      throw damaged(offset, "a block is malformed");
    }
  }

  /** Whether chunks at this offset could hold that many bytes. */
  boolean mayHoldChunks(long offset, int length) {
    return offset >= 0 && length >= 0 && length / MAX_COMPRESSION_RATIO < fileBytes - offset;
  }

  /** Passes {@code length} bytes from consecutive chunks to a sink. */
  void readChunks(long firstOffset, int length, ChunkSink sink) {
    readChunks(firstOffset, fileBytes, length, sink);
  }

  /** The same for chunks that are known to end by {@code end}, so that no more is read. */
  void readChunks(long firstOffset, long end, int length, ChunkSink sink) {
    // Chunks are read into the first half, and decoded into the second.
    int halfBytes = bufferBytes(Frame.HEADER_BYTES + Math.min(Limits.CHUNK_BYTES, length));
    Scratch page = context.pool().takeScratch(2 * halfBytes);
    try {
      long offset = firstOffset;
      for (int done = 0; done < length; done += Limits.CHUNK_BYTES) {
        int raw = Math.min(Limits.CHUNK_BYTES, length - done);
        int at = readChunk(offset, end, raw, page);
        decode(page, at, offset, page, halfBytes);
        sink.write(done, page.address() + halfBytes, raw);
        offset += Frame.length(page.address() + at);
      }
    } finally {
      page.isInUse = false;
      context.pool().releaseScratch(page);
    }
  }

  /** Reads and checks the frame of one chunk, and returns where in the page it starts. */
  int readChunk(long offset, long end, int rawLength, Page page) {
    // The stored length is not known yet, but is never above the raw one.
    int available = Math.clamp(end - offset, 0, Frame.HEADER_BYTES + rawLength);
    int at = read(offset, available, page);
    check(page, at, available, offset, Frame.CHUNK, true);
    if (Frame.rawLength(page.address() + at) != rawLength) {
      throw damaged(offset, "a chunk has the wrong length");
    }
    return at;
  }

  /** Reads the header, the footer and the summary, and checks them against the manifest. */
  Summary readSummary() {
    context.pool().withScratch(bufferBytes(FileType.HEADER_BYTES), this::readHeader);
    return readSummaryAlone();
  }

  /** Reads the footer and the summary, without checking the header. */
  Summary readSummaryAlone() {
    long footerOffset = fileBytes - FOOTER_BYTES;
    long offset;
    int length;
    Scratch page = context.pool().takeScratch(bufferBytes(FOOTER_BYTES));
    try {
      long footer =
          page.address() + readFrame(footerOffset, FOOTER_BYTES, Frame.FOOTER, page, true);
      offset = Frame.pointerOffset(footer + Frame.HEADER_BYTES);
      length = Frame.pointerLength(footer + Frame.HEADER_BYTES);
    } finally {
      page.isInUse = false;
      context.pool().releaseScratch(page);
    }
    if (offset < 0 || length < 0 || length > fileBytes - offset) { // A summary is never compressed.
      throw damaged(footerOffset, "the footer is malformed");
    }
    byte[] bytes = new byte[length];
    readChunks(offset, length, (at, address, count) -> Memory.copy(address, bytes, at, count));
    try {
      return Summary.decode(new Decoder(bytes, length, path(), offset));
    } catch (CorruptionException e) {
      throw context.damage().report(e);
    }
  }

  /** Reads the whole file, and checks its header and every frame. */
  void checkAll(Runnable checkWanted) {
    Page page = context.pool().take();
    try {
      readHeader(page);
      for (long offset = FileType.HEADER_BYTES; offset < fileBytes; ) {
        checkWanted.run();
        int length = (int) Math.min(fileBytes - offset, Page.BYTES - 2L * Allocator.ALIGNMENT);
        int at = read(offset, length, page);
        int end = at + length;
        // The first frame is checked whatever its length claims; a later one may be cut off.
        do {
          long frame = page.address() + at;
          check(page, at, end - at, offset, Frame.type(frame), true);
          offset += Frame.length(frame);
          at += Frame.length(frame);
        } while (end - at >= Frame.HEADER_BYTES && Frame.length(page.address() + at) <= end - at);
      }
    } finally {
      context.pool().release(page);
    }
  }

  CorruptionException damaged(long offset, String problem) {
    return context.damage().report(new CorruptionException(path(), offset, problem));
  }

  @Override
  public void close() {
    file.close();
    dictionary.close();
  }

  private boolean isInFile(long offset, int length) {
    return offset >= 0 && length >= Frame.HEADER_BYTES && offset <= fileBytes - length;
  }

  boolean mayBeFrame(long offset, int length) {
    return isInFile(offset, length) && length <= Frame.MAX_BYTES;
  }

  private void readHeader(Page page) {
    read(0, FileType.HEADER_BYTES, page);
    checkHeader(page);
  }

  /** Checks the header of the file, which is at the start of the page. */
  void checkHeader(Page page) {
    if (!fileType.readHeader(page, path()).equals(OptionalLong.of(salt))) {
      throw damaged(0, "the header is damaged, or is that of another file");
    }
  }
}
