package dev.varve.internal.table;

/** The bytes of a blob file that one row refers to. */
public record BlobExtent(long file, long offset, int length) {
  public static BlobExtent of(BlobPointer pointer) {
    return new BlobExtent(pointer.file, pointer.offset, pointer.storedBytes);
  }
}
