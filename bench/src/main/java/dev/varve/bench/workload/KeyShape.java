package dev.varve.bench.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.bench.Labels;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** What made-up keys look like. In every shape they sort as their rows do. */
public enum KeyShape {
  /** As in db_bench: a big-endian number padded with {@code '0'}. */
  INTEGER(Long.BYTES, 20),
  /** Random-looking bytes, spread evenly over all keys of their length. */
  HASHED(Long.BYTES, 20),
  /** Paths under a hundred tenants, which differ only in their last digits. */
  TEXT(20, 56);

  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
  private static final String PATH = "tenant-00/";
  private static final String PATH_FILLER = "customers/orders/line-items/by-date/";
  private static final int TENANT_END = PATH.indexOf('/');
  private static final int ROW_DIGITS = 10;

  private final int minBytes;
  private final int usualBytes;

  KeyShape(int minBytes, int usualBytes) {
    this.minBytes = minBytes;
    this.usualBytes = usualBytes;
  }

  public int minBytes() {
    return minBytes;
  }

  public int usualBytes() {
    return usualBytes;
  }

  Keys keys(long rows, int keyBytes) {
    return switch (this) {
      case INTEGER -> new Integers(keyBytes);
      case HASHED -> new Hashes(keyBytes, Long.divideUnsigned(-1L, rows + 1) >>> 1);
      case TEXT -> new Paths(keyBytes, Math.ceilDiv(rows, 100));
    };
  }

  @Override
  public String toString() {
    return Labels.of(this);
  }

  private record Integers(int maxBytes) implements Keys {
    @Override
    public byte[] newBuffer() {
      return "0".repeat(maxBytes).getBytes(UTF_8);
    }

    @Override
    public byte[] key(long row, byte[] buffer) {
      LONG.set(buffer, 0, row);
      return buffer;
    }
  }

  /** Each row has its own stretch of the first eight bytes, and a random place within it. */
  private record Hashes(int maxBytes, long halfStretch) implements Keys {
    @Override
    public byte[] newBuffer() {
      return new byte[maxBytes];
    }

    @Override
    public byte[] key(long row, byte[] buffer) {
      long hash = Shuffle.mix(row);
      long head = 2 * row * halfStretch + Math.unsignedMultiplyHigh(hash, 2 * halfStretch);
      for (int end = maxBytes; end > Long.BYTES; end -= Long.BYTES) {
        hash = Shuffle.mix(hash);
        LONG.set(buffer, end - Long.BYTES, hash);
      }
      LONG.set(buffer, 0, head);
      return buffer;
    }
  }

  private record Paths(int maxBytes, long rowsPerTenant) implements Keys {
    @Override
    public byte[] newBuffer() {
      String path = PATH + PATH_FILLER.repeat(Math.ceilDiv(maxBytes, PATH_FILLER.length()));
      return Arrays.copyOf(path.getBytes(UTF_8), maxBytes);
    }

    @Override
    public byte[] key(long row, byte[] buffer) {
      writeDigits(row / rowsPerTenant, buffer, TENANT_END, 2);
      writeDigits(row % rowsPerTenant, buffer, maxBytes, ROW_DIGITS);
      return buffer;
    }

    private static void writeDigits(long number, byte[] into, int end, int digits) {
      for (int i = end - 1; i >= end - digits; i--, number /= 10) {
        into[i] = (byte) ('0' + number % 10);
      }
    }
  }
}
