package dev.varve.cli.rocksdb;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.AddressLayout;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksIterator;

/**
 * Tells whether a row has named columns. The Java binding shows only the unnamed one, and no table
 * property counts the others, so this calls the native iterator's {@code columns()}. The macOS
 * library does not export it, so it is found in the iterator's table of virtual methods.
 */
@SuppressWarnings("restricted")
final class WideColumns {
  /** The release for which the place of the method is known, on Linux and macOS alike. */
  private static final String RELEASE = "11.8.1";

  private static final int PLACE_OF_METHOD = 15;

  /** A column is the address and length of its name, and then of its value. */
  private static final int COLUMN_WORDS = 4;

  /** The method returns a vector, which starts with the addresses of its start and end. */
  private static final MethodHandle CALL =
      Linker.nativeLinker().downcallHandle(FunctionDescriptor.of(pointerTo(2), ADDRESS));

  private static final AddressLayout COLUMN = pointerTo(COLUMN_WORDS);

  private final MemorySegment iterator;
  private final MemorySegment method;

  WideColumns(RocksIterator cursor) {
    String release = RocksDB.rocksdbVersion().toString();
    if (!release.equals(RELEASE)) {
      throw new IllegalStateException(
          "import needs the RocksDB " + RELEASE + " that Varve comes with, not " + release);
    }
    iterator = MemorySegment.ofAddress(cursor.getNativeHandle()).reinterpret(Long.BYTES);
    method = iterator.get(pointerTo(PLACE_OF_METHOD + 1), 0).getAtIndex(ADDRESS, PLACE_OF_METHOD);
  }

  /** The iterator must be on a row. Columns are sorted by name, so the unnamed one is first. */
  boolean areNamed() {
    MemorySegment vector;
    try {
      vector = (MemorySegment) CALL.invokeExact(method, iterator);
    } catch (Throwable e) {
      throw new IllegalStateException("cannot ask RocksDB for a row's columns: " + e, e);
    }
    MemorySegment first = vector.get(COLUMN, 0);
    long count = (vector.getAtIndex(JAVA_LONG, 1) - first.address()) / first.byteSize();
    return count > 1 || (count == 1 && first.getAtIndex(JAVA_LONG, 1) > 0);
  }

  private static AddressLayout pointerTo(int words) {
    return ADDRESS.withTargetLayout(MemoryLayout.sequenceLayout(words, JAVA_LONG));
  }
}
