package dev.varve.testing.fs;

import dev.varve.io.Mapping;
import java.io.IOException;
import java.nio.file.Path;

/** A view of a file up to the size that it had when it was mapped. */
final class SimulatedMapping extends Handle implements Mapping {
  private final long size;

  SimulatedMapping(Machine machine, Path path, FileNode node) {
    super(machine, path, node);
    size = node.size();
  }

  @Override
  public int read(long position, long address, int length) throws IOException {
    return call(
        Operation.Kind.MAPPED_READ,
        position,
        length,
        () -> {
          int count = machine.shorten(Math.clamp(size - position, 0, length), 1);
          if (count > 0 && position + count > node.size()) {
            throw Machine.failure(path, "Truncated under its mapping");
          }
          return copyOut(position, address, count);
        });
  }
}
