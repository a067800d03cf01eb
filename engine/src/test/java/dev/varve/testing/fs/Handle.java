package dev.varve.testing.fs;

import dev.varve.io.Memory;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;

/** A descriptor, mapping or lock. It is open while it is among its machine's handles. */
abstract class Handle implements Closeable {
  final Machine machine;
  final Path path;
  final FileNode node;

  Handle(Machine machine, Path path, FileNode node) {
    this.machine = machine;
    this.path = path;
    this.node = node;
    machine.handles.add(this);
  }

  @Override
  public void close() throws IOException {
    release();
  }

  @Override
  public String toString() {
    return getClass().getSimpleName() + " " + path;
  }

  /** Returns whether the handle was open. */
  final boolean release() {
    synchronized (machine) {
      return machine.handles.remove(this);
    }
  }

  final void requireOpen() {
    synchronized (machine) {
      if (!machine.halted && !machine.handles.contains(this)) {
        throw machine.misuse("Used after close: " + this);
      }
    }
  }

  /** Runs an operation, checking before and after the interceptor that nobody closed the handle. */
  final <T> T call(Operation.Kind kind, long position, long bytes, Machine.Effect<T> effect)
      throws IOException {
    requireOpen();
    if (position < 0 || bytes < 0) {
      throw machine.misuse(kind + " of " + bytes + " bytes at " + position + ": " + this);
    }
    return machine.call(
        kind,
        path,
        position,
        bytes,
        () -> {
          requireOpen();
          return effect.apply();
        });
  }

  final int copyOut(long position, long address, int length) {
    byte[] bytes = node.read(position, length);
    Memory.copy(bytes, 0, address, bytes.length);
    return bytes.length;
  }
}
