package dev.varve.bench.engine;

import dev.varve.bench.Labels;
import dev.varve.spi.Merger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Merge operators that RocksDB has by these names, as mergers of Varve's. */
public enum MergeOperator implements Merger {
  PUT,
  MAX,
  STRINGAPPEND,
  UINT64ADD;

  /** The name that RocksDB and db_bench know it by. */
  public String label() {
    return Labels.of(this);
  }

  @Override
  public byte[] merge(byte[] key, byte @Nullable [] base, List<byte[]> operands) {
    return combine(key, Stream.concat(Stream.ofNullable(base), operands.stream()).toList());
  }

  @Override
  public byte[] combine(byte[] key, List<byte[]> operands) {
    return switch (this) {
      case PUT -> operands.getLast();
      case MAX -> Collections.max(operands, Arrays::compareUnsigned);
      case STRINGAPPEND -> joinWithCommas(operands);
      case UINT64ADD -> sum(operands);
    };
  }

  private static byte[] joinWithCommas(List<byte[]> values) {
    ByteBuffer joined =
        ByteBuffer.allocate(values.stream().mapToInt(it -> it.length + 1).sum() - 1);
    joined.put(values.getFirst());
    values.stream().skip(1).forEach(value -> joined.put((byte) ',').put(value));
    return joined.array();
  }

  /** As in RocksDB, a value of another length counts as 0. */
  private static byte[] sum(List<byte[]> values) {
    long sum =
        values.stream()
            .filter(value -> value.length == Long.BYTES)
            .mapToLong(value -> ByteBuffer.wrap(value).order(ByteOrder.LITTLE_ENDIAN).getLong())
            .sum();
    return ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).putLong(sum).array();
  }
}
