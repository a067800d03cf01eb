package dev.varve.cli.rocksdb;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.zip.CRC32C;

/**
 * Reads a log or manifest, and accounts for every byte. RocksDB's reader takes a damaged length for
 * a torn tail and skips zeros, and its strict mode refuses every recycled log.
 *
 * <pre>
 * file     = blocks of 32 KiB, each of whole fragments and then padding too short for a header
 * fragment = checksum (4) | length (2) | type (1) | the log's number (4), if recyclable | bytes
 * </pre>
 */
final class RecordFile {
  /** Sees one record, and need not read all of it. */
  interface Visitor {
    void visit(InputStream record) throws IOException;
  }

  /** Some of the file's records are lost. */
  static final class NotWholeException extends IOException {
    private static final long serialVersionUID = 1;

    NotWholeException(String message) {
      super(message);
    }
  }

  private static final int BLOCK_BYTES = 32 << 10;
  private static final int LENGTH_AT = 4;
  private static final int TYPE_AT = 6;
  private static final int HEADER_BYTES = 7;
  private static final int RECYCLABLE_HEADER_BYTES = 11;
  private static final int CHECKSUM_MASK = 0xa282ead8;

  private static final int END = -1;
  private static final int WHOLE = 1;
  private static final int FIRST = 2;
  private static final int MIDDLE = 3;
  private static final int LAST = 4;
  private static final int COMPRESSION = 9;

  /** The twins of the four types of data, and of two types that carry no writes. */
  private static final Set<Integer> RECYCLABLE_TYPES = Set.of(5, 6, 7, 8, 11, 131);

  private final Path path;
  private final int number;
  private final InputStream file;
  private final byte[] bytes = new byte[BLOCK_BYTES];
  private final ByteBuffer block = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN).limit(0);
  private final CRC32C checksum = new CRC32C();
  private long blockOffset = -BLOCK_BYTES;
  private int fragmentStart;
  private int fragmentEnd;
  private boolean isRecyclable;

  private RecordFile(Path path, long number, InputStream file) {
    this.path = path;
    this.number = (int) number;
    this.file = file;
  }

  static void read(Path path, long number, Visitor visitor) throws IOException {
    try (InputStream file = Files.newInputStream(path)) {
      new RecordFile(path, number, file).visitAll(visitor);
    }
  }

  static long varint(InputStream record) throws IOException {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      int next = record.read();
      if (next < 0) {
        throw new EOFException();
      }
      value |= (next & 0x7fL) << shift;
      if (next < 0x80) {
        return value;
      }
    }
  }

  private void visitAll(Visitor visitor) throws IOException {
    boolean isCompressed = false;
    for (int type = nextFragment(); type != END; type = nextFragment()) {
      if (type == MIDDLE || type == LAST) {
        throw notWhole("a record has no start");
      } else if (type == COMPRESSION) {
        isCompressed = true; // RocksDB has only zstd for logs.
      } else if (type == WHOLE || type == FIRST) {
        Fragments fragments = new Fragments(type == FIRST);
        try (InputStream record =
            isCompressed
                ? new ZstdInputStreamNoFinalizer(fragments, RecyclingBufferPool.INSTANCE)
                : fragments) {
          visitor.visit(record);
        } catch (EOFException e) {
          throw notWhole("a record ends early");
        }
        var _ = fragments.skip(Long.MAX_VALUE);
      }
    }
  }

  /** Leaves the block at the fragment's bytes. A recyclable type is returned as its plain twin. */
  private int nextFragment() throws IOException {
    fragmentStart = fragmentEnd;
    if (blockOffset < 0 || BLOCK_BYTES - fragmentStart < headerBytes(isRecyclable)) {
      block.limit(file.readNBytes(bytes, 0, BLOCK_BYTES));
      blockOffset += BLOCK_BYTES;
      fragmentStart = 0;
    }
    int left = block.limit() - fragmentStart;
    if (left == 0 || (isRecyclable && left < RECYCLABLE_HEADER_BYTES)) {
      return END;
    } else if (left < HEADER_BYTES) {
      throw notWhole("a record is cut short");
    }
    int type = Byte.toUnsignedInt(bytes[fragmentStart + TYPE_AT]);
    boolean hasNumber = RECYCLABLE_TYPES.contains(type);
    int start = fragmentStart + headerBytes(hasNumber);
    fragmentEnd = start + block.getChar(fragmentStart + LENGTH_AT);
    boolean isSound = fragmentEnd <= block.limit() && matchesChecksum(hasNumber, number);
    if (isSound && (!hasNumber || hasOwnNumber())) {
      isRecyclable |= hasNumber;
      block.position(start);
      return hasNumber && type <= 2 * LAST ? type - LAST : type;
    } else if (!isSound && isEarlierUse(hasNumber)) {
      return END;
    }
    throw notWhole(
        fragmentEnd > block.limit()
            ? "a record is cut short, or its length is damaged"
            : "a record fails its checksum");
  }

  /** A recycled log ends in what an earlier one left, with no more of its own after that. */
  private boolean isEarlierUse(boolean hasNumber) throws IOException {
    boolean startsAsAnother =
        hasNumber
            && fragmentEnd <= block.limit()
            && matchesChecksum(true, block.getInt(fragmentStart + HEADER_BYTES));
    if (!(isRecyclable || startsAsAnother) || hasOwnNumber()) {
      return false;
    }
    long offset = blockOffset + fragmentStart;
    while (block.limit() > 0) {
      for (; fragmentStart + RECYCLABLE_HEADER_BYTES <= block.limit(); fragmentStart++) {
        fragmentEnd =
            fragmentStart + RECYCLABLE_HEADER_BYTES + block.getChar(fragmentStart + LENGTH_AT);
        if (hasOwnNumber() && fragmentEnd <= block.limit() && matchesChecksum(true, number)) {
          throw notWhole(offset, "sound records follow one that is damaged");
        }
      }
      block.limit(file.readNBytes(bytes, 0, BLOCK_BYTES));
      fragmentStart = 0;
    }
    return true;
  }

  private boolean hasOwnNumber() {
    return block.getInt(fragmentStart + HEADER_BYTES) == number;
  }

  /** As if the fragment had this number, so that one whose number is damaged is still known. */
  private boolean matchesChecksum(boolean hasNumber, int logNumber) {
    checksum.reset();
    checksum.update(bytes[fragmentStart + TYPE_AT]);
    for (int i = 0; hasNumber && i < Integer.BYTES; i++) {
      checksum.update(logNumber >>> (Byte.SIZE * i));
    }
    int start = fragmentStart + headerBytes(hasNumber);
    checksum.update(bytes, start, fragmentEnd - start);
    return Integer.rotateRight((int) checksum.getValue(), 15) + CHECKSUM_MASK
        == block.getInt(fragmentStart);
  }

  private static int headerBytes(boolean hasNumber) {
    return hasNumber ? RECYCLABLE_HEADER_BYTES : HEADER_BYTES;
  }

  private NotWholeException notWhole(String cause) {
    return notWhole(blockOffset + fragmentStart, cause);
  }

  private NotWholeException notWhole(long offset, String cause) {
    return new NotWholeException(path + " is not whole: at byte " + offset + ", " + cause);
  }

  /** The bytes of one record, which may be larger than the heap. */
  private final class Fragments extends InputStream {
    private boolean hasMore;

    Fragments(boolean hasMore) {
      this.hasMore = hasMore;
    }

    @Override
    public int read() throws IOException {
      return fill() == 0 ? -1 : Byte.toUnsignedInt(block.get());
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      int count = Math.min(length, fill());
      block.get(into, offset, count);
      return count == 0 && length > 0 ? -1 : count;
    }

    @Override
    public long skip(long count) throws IOException {
      long passed = 0;
      while (passed < count && fill() > 0) {
        int step = (int) Math.min(count - passed, fill());
        block.position(block.position() + step);
        passed += step;
      }
      return passed;
    }

    /** The bytes at hand, which are none only at the record's end. */
    private int fill() throws IOException {
      while (block.position() == fragmentEnd && hasMore) {
        int type = nextFragment();
        if (type != MIDDLE && type != LAST) {
          throw notWhole("a record has no end");
        }
        hasMore = type == MIDDLE;
      }
      return fragmentEnd - block.position();
    }
  }
}
