package dev.varve.bench.jmh;

import dev.varve.internal.block.BlockBuilder;
import dev.varve.internal.block.Compressor;
import dev.varve.internal.block.Decompressor;
import dev.varve.internal.entry.Expiry;
import dev.varve.internal.entry.Key;
import dev.varve.internal.entry.Kind;
import dev.varve.internal.memory.Page;
import dev.varve.io.Memory;
import dev.varve.options.Compression;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.BenchmarkParams;

/**
 * What a cache miss and a flush do to one block of 8 KiB: its checksum and its codec. The rows
 * compress to about half, and the result {@code size} is the compressed share of the raw bytes.
 */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-ups first.
public class CodecBenchmark extends Microbenchmark {
  /** Too many for a branch predictor to learn, and few enough to stay in the CPU's caches. */
  private static final int BLOCKS = 64;

  private static final int BLOCK_BYTES = 8 << 10;
  private static final int VALUE_BYTES = 400;

  private record Span(Page page, int offset, int length) {}

  private final OffHeap memory = new OffHeap();
  private final Page output = memory.page();
  private final Span[] raw = new Span[BLOCKS];
  private int turn;

  /** Fills the engine's blocks with values whose second half repeats the first. */
  @Setup
  public void build() {
    BlockBuilder builder = new BlockBuilder(output);
    SplittableRandom random = new SplittableRandom(1);
    byte[] value = new byte[VALUE_BYTES];
    for (int block = 0, row = 0; block < BLOCKS; block++) {
      while (builder.hasRoom(KeyShape.DECIMAL.length(), VALUE_BYTES, BLOCK_BYTES)) {
        random.nextBytes(value);
        System.arraycopy(value, 0, value, VALUE_BYTES / 2, VALUE_BYTES / 2);
        Key key = KeyShape.DECIMAL.key(row++, Integer.MAX_VALUE);
        long address = builder.add(key, Kind.PUT, row, Expiry.NEVER, VALUE_BYTES);
        Memory.copy(value, 0, address, VALUE_BYTES);
      }
      long built = output.address() + builder.finish();
      // At one offset in their pages, all blocks would compete for the same cache sets.
      raw[block] = new Span(memory.page(), block % 16 * BLOCK_BYTES, builder.finishedLength());
      Memory.copy(built, raw[block].page().address() + raw[block].offset(), raw[block].length());
    }
  }

  @TearDown
  public void free() {
    memory.close();
  }

  @Benchmark
  public int crc32c() {
    return checksum(raw[turn++ & (BLOCKS - 1)]);
  }

  @Benchmark
  public int compress(Codec codec) {
    Span block = raw[turn++ & (BLOCKS - 1)];
    return codec.compressor.compress(block.page(), block.offset(), block.length(), output, 0);
  }

  @Benchmark
  public boolean decompress(Codec codec) {
    int block = turn++ & (BLOCKS - 1);
    return codec.decompress(block, output, raw[block].length());
  }

  private static int checksum(Span bytes) {
    return bytes.page().crc32c(bytes.offset(), bytes.length());
  }

  /** The engine's {@link Compressor} and {@link Decompressor}, and the blocks compressed. */
  @State(Scope.Thread)
  public static class Codec {
    @Param({"LZ4", "ZSTD"})
    public Compression compression;

    private final Decompressor decompressor = new Decompressor();
    private final Span[] stored = new Span[BLOCKS];
    private Compressor compressor;

    @Setup
    public void compressAll(CodecBenchmark blocks, BenchmarkParams benchmark) {
      compressor = new Compressor(compression, Compressor.DEFAULT_LEVEL);
      double share = 0;
      for (int block = 0; block < BLOCKS; block++) {
        Span raw = blocks.raw[block];
        Page to = blocks.memory.page();
        int length = compressor.compress(raw.page(), raw.offset(), raw.length(), to, raw.offset());
        check(length > 0, "The codec does not compress");
        stored[block] = new Span(to, raw.offset(), length);
        check(decompress(block, blocks.output, raw.length()), "A block cannot be decompressed");
        check(blocks.output.crc32c(0, raw.length()) == checksum(raw), "A block came back changed");
        share += (double) length / raw.length() / BLOCKS;
      }
      Findings.note(benchmark, "size", 100 * share, "%");
    }

    @TearDown
    public void free() {
      compressor.close();
      decompressor.close();
    }

    private boolean decompress(int block, Page to, int rawLength) {
      Span from = stored[block];
      return decompressor.decompress(
          compressor.codec(), null, from.page(), from.offset(), from.length(), to, 0, rawLength);
    }
  }
}
