package dev.varve.internal.table;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.entry.Entry;
import dev.varve.internal.entry.Limits;
import dev.varve.internal.entry.ValueSink;
import dev.varve.internal.memory.Page;
import dev.varve.io.Memory;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Appends values to a file as chunks. */
final class ChunkWriter implements ValueSink {
  private final FrameWriter frames;
  private final Page staging;

  /** Overwrites the first {@link Limits#CHUNK_BYTES} of {@code staging}. */
  ChunkWriter(FrameWriter frames, Page staging) {
    this.frames = frames;
    this.staging = staging;
  }

  void append(Entry entry) throws IOException {
    try {
      entry.readValue(this);
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    }
  }

  @Override
  public void write(int offset, long address, int length) {
    Memory.copy(address, staging.address(), length);
    appendChunk(length);
  }

  @Override
  public void write(byte[] value, int valueLength) {
    for (int done = 0; done < valueLength; done += Limits.CHUNK_BYTES) {
      int length = Math.min(Limits.CHUNK_BYTES, valueLength - done);
      Memory.copy(value, done, staging.address(), length);
      appendChunk(length);
    }
  }

  private void appendChunk(int length) {
    try {
      frames.append(Frame.CHUNK, staging, 0, length);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
