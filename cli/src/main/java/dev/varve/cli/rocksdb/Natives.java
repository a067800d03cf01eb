package dev.varve.cli.rocksdb;

import java.util.ArrayDeque;
import org.rocksdb.AbstractNativeReference;

/** Owns objects of RocksDB's, and frees them in reverse order. */
final class Natives implements AutoCloseable {
  private final ArrayDeque<AbstractNativeReference> objects = new ArrayDeque<>();

  <T extends AbstractNativeReference> T keep(T object) {
    objects.push(object);
    return object;
  }

  @Override
  public void close() {
    while (!objects.isEmpty()) {
      objects.pop().close();
    }
  }
}
