package dev.varve.internal.table;

import dev.varve.internal.block.BlockBuilder;
import dev.varve.internal.block.Codecs;
import dev.varve.internal.block.Compressor;
import dev.varve.internal.block.DictionaryTrainer;
import dev.varve.internal.io.Failures;
import dev.varve.internal.io.FileType;
import dev.varve.internal.io.Transfers;
import dev.varve.internal.memory.Page;
import dev.varve.io.Allocator;
import dev.varve.io.Memory;
import dev.varve.io.OpenFile;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Appends frames to a new table or blob file, in large aligned writes. */
final class FrameWriter implements AutoCloseable {
  /**
   * Write-back is started after each piece of this size, so that the final sync has little to do.
   */
  private static final int WRITE_BACK_BYTES = 1 << 20;

  /**
   * Linux sizes the page cache's folios by the length and alignment of a write. Large ones are
   * faster.
   */
  private static final int WRITE_BYTES = Page.BYTES / 2;

  private final OpenFile file;
  private final long salt;
  private final Page buffer;
  private final Compressor compressor;

  /** Null once the file has its dictionary, or if it can have none. */
  private @Nullable DictionaryTrainer trainer;

  // Where the two copies of the dictionary lie; 0 until they do.
  private long dictionaryOffset;
  private long spareDictionaryOffset;

  /** The encoding of the frame that is being appended. */
  private int encoding;

  private long written;
  private long writtenBack;
  private int buffered = FileType.HEADER_BYTES;

  FrameWriter(OpenFile file, FileType type, long salt, TableBuffers buffers) {
    this.file = file;
    this.salt = salt;
    this.buffer = buffers.output();
    this.compressor = buffers.compressor();
    trainer = compressor.newTrainer();
    type.writeHeader(buffer, salt);
  }

  /** Where the next frame will start. */
  long offset() {
    return written + buffered;
  }

  /** Appends a frame and returns its length. */
  int append(int type, Page source, int at, int length) throws IOException {

    return append(type, source, at, length, type == Frame.INDEX || type == Frame.CHUNK);
  }

  int append(int type, Page source, int at, int length, boolean compressible) throws IOException {
    makeRoom();
    return seal(type, length, store(type, source, at, length, compressible), /* aligned= */ false);
  }

  /**
   * Appends the block that a builder has finished, and may overwrite the builder's copy. With
   * {@code aligned}, padding goes first if the block then touches fewer pages of the file.
   */
  int appendData(BlockBuilder block, Page source, int at, boolean aligned) throws IOException {
    int rawLength = block.finishedLength();
    int packed = block.isWorthPacking() ? compressor.pack(source.address() + at, rawLength) : -1;
    int length = packed < 0 ? rawLength : packed;
    writeDictionaryIfDue();
    makeRoom();
    int stored = store(Frame.DATA, source, at, length, /* compressible= */ true);
    encoding |= packed < 0 ? 0 : Codecs.PACKED;
    return seal(Frame.DATA, rawLength, stored, aligned);
  }

  /** Writes what is left and syncs. */
  void finish(boolean keepInPageCache) throws IOException {
    write(buffered);
    file.sync();
    if (!keepInPageCache) {
      file.advise(OpenFile.Advice.DONT_NEED);
    }
  }

  @Override
  public void close() {
    Failures.closeQuietly(file);
  }

  /**
   * Writes out the first half of the buffer once it is full. The other half fits any padded frame.
   */
  private void makeRoom() throws IOException {
    if (buffered >= WRITE_BYTES) {
      write(WRITE_BYTES);
    }
  }

  /**
   * Puts the stored bytes of the next frame in place, sets its encoding, and returns their count.
   */
  private int store(int type, Page source, int at, int length, boolean compressible) {
    int body = buffered + Frame.HEADER_BYTES;
    int stored = -1;
    encoding = compressor.codec();
    if (compressible && trainer != null && type != Frame.INDEX) {
      trainer.see(source.address() + at, length);
    }
    if (compressible && dictionaryOffset > 0 && type != Frame.INDEX) {
      int lead = FileDictionary.POINTER_BYTES;
      FileDictionary.putPointer(buffer.address() + body, dictionaryOffset, spareDictionaryOffset);
      stored = compressor.compressWithDictionary(source, at, length, buffer, body + lead);
      stored = stored < 0 || stored + lead >= length ? -1 : stored + lead;
      encoding |= Codecs.WITH_DICTIONARY;
    } else if (compressible) {
      stored = compressor.compress(source, at, length, buffer, body);
    }
    if (stored >= 0) {
      return stored;
    }
    Memory.copy(source.address() + at, buffer.address() + body, length);
    encoding = Codecs.NONE;
    return length;
  }

  /** Ends the frame that has been stored, and returns its length. */
  private int seal(int type, int rawLength, int stored, boolean aligned) {
    if (aligned) {
      padBefore(Frame.HEADER_BYTES + stored);
    }
    seal(type, encoding, stored, rawLength);
    return Frame.HEADER_BYTES + stored;
  }

  /** Must be called only between values, since the chunks of one value must be consecutive. */
  void writeDictionaryIfDue() throws IOException {
    // A frame's pointer to the dictionary has only 32 bits.
    byte[] dictionary =
        trainer == null || offset() > Integer.MAX_VALUE ? null : trainer.dictionaryIfDue();
    if (dictionary != null) {
      trainer = null;
      compressor.load(dictionary);
      dictionaryOffset = appendPlain(Frame.DICTIONARY, dictionary);
      appendPlain(Frame.PADDING, new byte[Allocator.ALIGNMENT]);
      spareDictionaryOffset = appendPlain(Frame.DICTIONARY, dictionary);
    }
  }

  private long appendPlain(int type, byte[] bytes) throws IOException {
    makeRoom();
    long offset = offset();
    Memory.copy(bytes, 0, buffer.address() + buffered + Frame.HEADER_BYTES, bytes.length);
    seal(type, Codecs.NONE, bytes.length, bytes.length);
    return offset;
  }

  /** Moves the frame that is being appended to the next page, if it then touches one fewer. */
  private void padBefore(int frameBytes) {
    int gap = -buffered & (Allocator.ALIGNMENT - 1);
    int lastPageBytes = (frameBytes - 1) % Allocator.ALIGNMENT + 1;
    if (gap >= Frame.HEADER_BYTES && gap < lastPageBytes) {
      long frame = buffer.address() + buffered;
      Memory.copy(frame, frame + gap, frameBytes);
      Memory.fill(frame, gap, (byte) 0);
      seal(Frame.PADDING, Codecs.NONE, gap - Frame.HEADER_BYTES, gap - Frame.HEADER_BYTES);
    }
  }

  private void seal(int type, int frameEncoding, int storedLength, int rawLength) {
    Frame.seal(buffer, buffered, type, frameEncoding, storedLength, rawLength, salt, offset());
    buffered += Frame.HEADER_BYTES + storedLength;
  }

  private void write(int bytes) throws IOException {
    Transfers.writeFully(file, written, buffer.address(), bytes);
    written += bytes;
    if (written - writtenBack >= WRITE_BACK_BYTES) {
      file.startWriteBack(writtenBack, written - writtenBack);
      writtenBack = written;
    }
    buffered -= bytes;
    Memory.copy(buffer.address() + bytes, buffer.address(), buffered);
  }
}
