package dev.varve.internal.io;

import dev.varve.io.Memory;

/**
 * The layout of a record.
 *
 * <pre>
 * | length: u32 | type: u8 | synced: u56 | header check: u32 | payload | checksum: u32 |
 * </pre>
 *
 * <p>{@code synced} is how much of the file was known durable when the record was written: it tells
 * damage from a torn tail. The header has its own check so that a reader can look for records
 * beyond a damaged one cheaply. Both checks depend on the file's salt and the record's offset.
 */
final class RecordFormat {
  static final int TYPE_AND_SYNCED_OFFSET = 4;
  static final int CHECK_OFFSET = 12;
  static final int HEADER_BYTES = 16;
  static final int OVERHEAD_BYTES = HEADER_BYTES + Integer.BYTES;

  private RecordFormat() {}

  static boolean isSoundHeader(long address, long salt, long offset) {
    long typeAndSynced = Memory.getLong(address + TYPE_AND_SYNCED_OFFSET);
    return Memory.getInt(address + CHECK_OFFSET)
        == headerCheck(salt, offset, Memory.getInt(address), typeAndSynced);
  }

  static int headerCheck(long salt, long offset, int length, long typeAndSynced) {
    return (int)
        Checksums.mix(Checksums.mix(salt + offset + ((long) length << 32)) ^ typeAndSynced);
  }
}
