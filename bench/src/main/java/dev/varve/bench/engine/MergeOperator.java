package dev.varve.bench.engine;

import dev.varve.bench.Labels;
import dev.varve.spi.Merger;
import java.util.List;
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

  /** Unlike the built-in sum, it takes operands of any length, which count as 0 as in RocksDB. */
  @Override
  public byte @Nullable [] merge(byte[] key, byte @Nullable [] base, List<byte[]> operands) {
    Merger builtIn =
        switch (this) {
          case PUT -> Merger.replace();
          case MAX -> Merger.max();
          case STRINGAPPEND -> Merger.append(new byte[] {','});
          case UINT64ADD -> Merger.littleEndianSum();
        };
    return builtIn.merge(key, base, operands);
  }

  @Override
  public byte @Nullable [] combine(byte[] key, List<byte[]> operands) {
    return merge(key, null, operands);
  }
}
