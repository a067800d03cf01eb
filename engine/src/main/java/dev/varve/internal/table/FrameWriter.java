package dev.varve.internal.table;

import dev.varve.internal.block.Codecs;
import dev.varve.internal.block.Compressor;
import dev.varve.internal.io.Failures;
import dev.varve.internal.io.FileType;
import dev.varve.internal.io.Transfers;
import dev.varve.internal.memory.Page;
import dev.varve.io.Allocator;
import dev.varve.io.Memory;
import dev.varve.io.OpenFile;
import java.io.IOException;

/** Appends frames to a new table or blob file, in large aligned writes. */
final class FrameWriter implements AutoCloseable {
  /**
   * The device gets the file in pieces of this size as it grows, and not all at once at the end.
   */
  private static final int WRITE_BACK_BYTES = 1 << 20;

  private final OpenFile file;
  private final long salt;
  private final Page buffer;
  private final Compressor compressor;
  private long written;
  private long writtenBack;
  private int buffered = FileType.HEADER_BYTES;

  FrameWriter(OpenFile file, FileType type, long salt, TableBuffers buffers) {
    this.file = file;
    this.salt = salt;
    this.buffer = buffers.output();
    this.compressor = buffers.compressor();
    type.writeHeader(buffer, salt);
  }

  /** Where the next frame will start. */
  long offset() {
    return written + buffered;
  }

  /** Appends a frame and returns its length. */
  int append(int type, Page source, int at, int length) throws IOException {
    boolean compressible = type == Frame.DATA || type == Frame.INDEX || type == Frame.CHUNK;
    return append(type, source, at, length, compressible);
  }

  int append(int type, Page source, int at, int length, boolean compressible) throws IOException {
    return append(type, source, at, length, compressible, /* aligned= */ false);
  }

  /** Appends a data block, after any padding that lets it touch fewer pages of the file. */
  int appendAligned(Page source, int at, int length) throws IOException {
    return append(Frame.DATA, source, at, length, /* compressible= */ true, /* aligned= */ true);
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

  private int append(
      int type, Page source, int at, int length, boolean compressible, boolean aligned)
      throws IOException {
    int room = Frame.HEADER_BYTES + Compressor.bound(length) + (aligned ? Allocator.ALIGNMENT : 0);
    if (buffered + room > Page.BYTES) {
      write(buffered & -Allocator.ALIGNMENT);
    }
    int body = buffered + Frame.HEADER_BYTES;
    int stored = compressible ? compressor.compress(source, at, length, buffer, body) : -1;
    int codec = stored < 0 ? Codecs.NONE : compressor.codec();
    if (stored < 0) {
      Memory.copy(source.address() + at, buffer.address() + body, length);
      stored = length;
    }
    if (aligned) {
      padBefore(Frame.HEADER_BYTES + stored);
    }
    seal(type, codec, stored, length);
    return Frame.HEADER_BYTES + stored;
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

  private void seal(int type, int codec, int storedLength, int rawLength) {
    Frame.seal(buffer, buffered, type, codec, storedLength, rawLength, salt, offset());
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
