package dev.varve.internal.io;

import dev.varve.io.Memory;

/**
 * The layout of a record, the unit of logs and manifests.
 *
 * <pre>
 * | length: u32 | type: u8 | synced: u56 | header check: u32 | payload | checksum: u32 |
 * </pre>
 *
 * <p>{@code length} is that of the payload, and the type is never 0. {@code synced} is how much of
 * the file was known to be durable when the record was written, which lets a reader tell damage
 * from a torn tail. The header has its own check, {@link #headerCheck}, so that searching for
 * records beyond a damaged one is cheap. The checksum is the payload's CRC32C, passed through
 * {@link Checksums#bind}. Both checks depend on the file's salt and the record's offset.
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
