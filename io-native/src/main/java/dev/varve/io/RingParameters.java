package dev.varve.io;

import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** {@code struct io_uring_params}, in which the kernel says how it has laid out a new ring. */
final class RingParameters {
  /** The fields in use. From the fourth on, each is an offset into the ring's mapping. */
  enum Field {
    SUBMISSION_ENTRIES(0),
    COMPLETION_ENTRIES(4),
    FEATURES(20),
    SUBMISSION_HEAD(40),
    SUBMISSION_TAIL(44),
    SUBMISSION_ORDER(64),
    COMPLETION_HEAD(80),
    COMPLETION_TAIL(84),
    COMPLETIONS(100);

    private final int offset;

    Field(int offset) {
      this.offset = offset;
    }
  }

  private static final int BYTES = 120;
  private static final int FEAT_SINGLE_MMAP = 1;

  /**
   * This feature came in Linux 5.6 together with {@code IORING_OP_READ}, so it is a test for that.
   */
  private static final int FEAT_RW_CUR_POS = 1 << 3;

  private final byte[] struct = new byte[BYTES];

  /** Asks for a ring with no flags, and returns its descriptor or a negated {@link Errno}. */
  long setUp(int entries) {
    try (Arena arena = Arena.ofConfined()) {
      long address = arena.allocate(BYTES, Long.BYTES).address();
      long result = Syscall.IO_URING_SETUP.call(entries, address);
      Memory.copy(address, struct, 0, BYTES);
      return result;
    }
  }

  /** Whether the kernel is recent enough. */
  boolean canRead() {
    int needed = FEAT_SINGLE_MMAP | FEAT_RW_CUR_POS;
    return (get(Field.FEATURES) & needed) == needed;
  }

  int get(Field field) {
    return ByteBuffer.wrap(struct).order(ByteOrder.LITTLE_ENDIAN).getInt(field.offset);
  }
}
