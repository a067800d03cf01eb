package dev.varve.testing.fs;

import dev.varve.io.FileSystem.Mode;
import dev.varve.io.Mapping;
import dev.varve.io.Memory;
import dev.varve.io.NoSpaceException;
import dev.varve.io.OpenFile;
import dev.varve.testing.fs.Operation.Kind;
import java.io.IOException;
import java.nio.file.Path;

/** An open descriptor of a {@link SimulatedFileSystem}. */
final class SimulatedFile extends Handle implements OpenFile {
  private final boolean writable;
  private final int alignment;

  SimulatedFile(Machine machine, Path path, FileNode node, Mode mode) {
    super(machine, path, node);
    writable = mode == Mode.CREATE || mode == Mode.WRITE;
    alignment = mode == Mode.READ_DIRECT ? machine.settings.directAlignment() : 1;
  }

  @Override
  public int read(long position, long address, int length) throws IOException {
    if ((position | address | length) % alignment != 0) {
      throw machine.misuse(
          "Direct read of %d bytes at %d into 0x%x is not aligned to %d: %s"
              .formatted(length, position, address, alignment, path));
    }
    return call(
        Kind.READ,
        position,
        length,
        () -> {
          int count = copyOut(position, address, machine.shorten(length, alignment));
          if (isDirect()) {
            node.showRot(position, address, count);
          }
          return count;
        });
  }

  @Override
  public int readCached(long position, long address, int length) throws IOException {
    return machine.isPageCacheCold ? 0 : OpenFile.super.readCached(position, address, length);
  }

  @Override
  public int write(long position, long address, int length) throws IOException {
    requireWritable();
    return call(
        Kind.WRITE,
        position,
        length,
        () -> {
          int count = machine.shorten(length, 1);
          if (length > 0 && position + count > node.size()) {
            count = Math.clamp(machine.sizeLimit(node) - position, 0, count);
            if (count == 0) {
              throw new NoSpaceException(path);
            }
          }
          byte[] bytes = new byte[count];
          Memory.copy(address, bytes, 0, count);
          node.write(position, bytes);
          return count;
        });
  }

  @Override
  public long size() throws IOException {
    return call(Kind.SIZE, 0, 0, node::size);
  }

  @Override
  public void allocate(long position, long length) throws IOException {
    requireWritable();
    call(
        Kind.ALLOCATE,
        position,
        length,
        () -> {
          // As on XFS, the whole length must be free, even what the file has already.
          if (length > machine.sizeLimit(node) - node.size()) {
            throw new NoSpaceException(path);
          }
          return length == 0 ? null : resize(Math.max(position + length, node.size()));
        });
  }

  @Override
  public void truncate(long size) throws IOException {
    requireWritable();
    call(Kind.TRUNCATE, 0, size, () -> resize(size));
  }

  @Override
  public void sync() throws IOException {
    try {
      call(
          Kind.SYNC,
          0,
          0,
          () -> {
            node.sync();
            return null;
          });
    } catch (IOException e) {
      synchronized (machine) {
        // A sync that a halt kept from starting has lost nothing.
        if (!machine.halted) {
          node.failSync();
        }
      }
      throw e;
    }
  }

  @Override
  public void advise(Advice advice) {
    requireOpen();
  }

  @Override
  public boolean isDirect() {
    return alignment > 1;
  }

  @Override
  public int alignment() {
    return alignment;
  }

  @Override
  public Mapping map() throws IOException {
    return call(
        Kind.MAP,
        0,
        0,
        () -> machine.settings.canMap() ? new SimulatedMapping(machine, path, node) : null);
  }

  @Override
  public void close() throws IOException {
    if (release() && !machine.halted) {
      machine.run(Kind.CLOSE, path, 0, () -> {});
    }
  }

  private Void resize(long size) throws NoSpaceException {
    if (size > machine.sizeLimit(node)) {
      throw new NoSpaceException(path);
    }
    node.resize(size);
    return null;
  }

  private void requireWritable() {
    if (!writable) {
      throw machine.misuse("Changed through a read-only descriptor: " + path);
    }
  }
}
