package dev.varve.internal.block;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import dev.varve.io.Memory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Trains a zstd dictionary on the first blocks of a file, which are written without one. So no
 * block has to wait for it, and a small file pays for neither the training nor the space.
 *
 * <p>Training takes about 11 MiB of native memory outside the budget, which the C library may keep
 * for each thread.
 */
public final class DictionaryTrainer {
  /** A larger block compresses well by itself, so it is not sampled. */
  private static final int MAX_SAMPLE_BYTES = 16 << 10;

  /**
   * Three times as much gave no smaller tables, since the sampled blocks cannot use the dictionary.
   */
  private static final int SAMPLE_BYTES = 512 << 10;

  /** One sample in so many is kept out of the training, to measure the gain. */
  private static final int TRIAL_DIVISOR = 8;

  /** Below this share of the compressed size, the gain is not worth a dictionary's memory. */
  private static final double LEAST_GAIN = 0.02;

  /** About what its two copies take in a file. */
  private static final int COST_BYTES = 2 * Dictionaries.MAX_BYTES;

  private final int level;
  private final List<byte[]> samples = new ArrayList<>();
  private long seenBytes;
  private byte @Nullable [] dictionary;

  /**
   * After how many bytes of blocks the dictionary would have paid for itself; 0 before training.
   */
  private long dueBytes;

  DictionaryTrainer(int level) {
    this.level = level;
  }

  /** Sees the next block. */
  public void see(long address, int length) {
    if (length <= MAX_SAMPLE_BYTES) {
      seenBytes += length;
      if (dueBytes == 0) {
        samples.add(new byte[length]);
        Memory.copy(address, samples.getLast(), 0, length);
      }
    }
  }

  /** The dictionary, once it is time to use it. */
  public byte @Nullable [] dictionaryIfDue() {
    if (dueBytes == 0 && seenBytes >= SAMPLE_BYTES) {
      train();
      samples.clear();
    }
    return seenBytes >= dueBytes ? dictionary : null;
  }

  private void train() {
    dueBytes = Long.MAX_VALUE;
    // Test on the last samples, since they differ from the first ones as future blocks will.
    int split = samples.size() - samples.size() / TRIAL_DIVISOR;
    byte[] bytes = new byte[Dictionaries.MAX_BYTES];
    long length =
        Zstd.trainFromBuffer(samples.subList(0, split).toArray(byte[][]::new), bytes, false, level);
    if (Zstd.isError(length)) {
      return; // The samples have too little in common.
    }
    byte[] trained = Arrays.copyOf(bytes, (int) length);
    List<byte[]> trial = samples.subList(split, samples.size());
    try (ZstdCompressCtx zstd = new ZstdCompressCtx().setLevel(level)) {
      double without = compressedBytes(zstd, trial);
      double saved = without - compressedBytes(zstd.loadDict(trained), trial);
      if (saved >= LEAST_GAIN * without) {
        dictionary = trained;
        dueBytes = (long) (COST_BYTES / saved * trial.stream().mapToLong(it -> it.length).sum());
      }
    }
  }

  private static double compressedBytes(ZstdCompressCtx zstd, List<byte[]> blocks) {
    return blocks.stream().mapToDouble(block -> zstd.compress(block).length).sum();
  }
}
