package dev.varve.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.error.StoreException;
import dev.varve.internal.memory.Page;
import dev.varve.io.Memory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.OptionalLong;

/**
 * The kinds of file, and the header that each starts with. No version may change its layout.
 *
 * <pre>
 * | magic: 8 | version: u32 | salt: u64 | CRC32C of the above: u32 |
 * </pre>
 *
 * <p>The magic is ASCII text, and the numbers are little-endian.
 */
public enum FileType {
  LOG("VarveLog", 1),
  MANIFEST("VarveMan", 2),
  TABLE("VarveTab", 2),
  BLOB("VarveBlb", 2);

  public static final int HEADER_BYTES = 24;

  private static final int VERSION_OFFSET = 8;
  private static final int SALT_OFFSET = 12;
  private static final int CRC_OFFSET = 20;

  private final long magic;
  private final int newestVersion;

  FileType(String magic, int newestVersion) {
    this.newestVersion = newestVersion;
    this.magic = ByteBuffer.wrap(magic.getBytes(UTF_8)).order(ByteOrder.LITTLE_ENDIAN).getLong();
  }

  /** Whether a page starts as a file of this type does, sound or not. */
  public boolean hasMagic(Page page) {
    return Memory.getLong(page.address()) == magic;
  }

  /** The version in the header at the start of a page, unchecked. */
  public static int versionIn(Page page) {
    return Memory.getInt(page.address() + VERSION_OFFSET);
  }

  /** The salt in the header at the start of a page, unchecked. */
  public static long saltIn(Page page) {
    return Memory.getLong(page.address() + SALT_OFFSET);
  }

  /** Puts a header at the start of a page. */
  public void writeHeader(Page page, long salt) {
    Memory.putLong(page.address(), magic);
    Memory.putInt(page.address() + VERSION_OFFSET, newestVersion);
    Memory.putLong(page.address() + SALT_OFFSET, salt);
    Memory.putInt(page.address() + CRC_OFFSET, page.crc32c(0, CRC_OFFSET));
  }

  /**
   * Returns the salt in the header at the start of a page, or nothing if it is damaged.
   *
   * @throws StoreException if the header is sound but of a later version
   */
  public OptionalLong readHeader(Page page, Path file) {
    if (!hasMagic(page)
        || Memory.getInt(page.address() + CRC_OFFSET) != page.crc32c(0, CRC_OFFSET)) {
      return OptionalLong.empty();
    }
    int version = versionIn(page);
    if (version < 1 || version > newestVersion) {
      throw Failures.newerFormat(file, "format version " + Integer.toUnsignedString(version));
    }
    return OptionalLong.of(saltIn(page));
  }
}
