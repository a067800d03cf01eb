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

/** Appends frames to a new table file, in large aligned writes. */
final class FrameWriter implements AutoCloseable {
  private final OpenFile file;
  private final long salt;
  private final Page buffer;
  private final Compressor compressor;
  private long written;
  private int buffered = FileType.HEADER_BYTES;

  FrameWriter(OpenFile file, long salt, Page buffer, Compressor compressor) {
    this.file = file;
    this.salt = salt;
    this.buffer = buffer;
    this.compressor = compressor;
    FileType.TABLE.writeHeader(buffer, salt);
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
    if (buffered + Frame.HEADER_BYTES + Compressor.bound(length) > Page.BYTES) {
      write(buffered & -Allocator.ALIGNMENT);
    }
    int body = buffered + Frame.HEADER_BYTES;
    int stored = compressible ? compressor.compress(source, at, length, buffer, body) : -1;
    int codec = stored < 0 ? Codecs.NONE : compressor.codec();
    if (stored < 0) {
      Memory.copy(source.address() + at, buffer.address() + body, length);
      stored = length;
    }
    Frame.seal(buffer, buffered, type, codec, stored, length, salt, offset());
    buffered = body + stored;
    return Frame.HEADER_BYTES + stored;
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

  private void write(int bytes) throws IOException {
    Transfers.writeFully(file, written, buffer.address(), bytes);
    written += bytes;
    buffered -= bytes;
    Memory.copy(buffer.address() + bytes, buffer.address(), buffered);
  }
}
