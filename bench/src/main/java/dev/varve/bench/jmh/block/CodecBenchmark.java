package dev.varve.bench.jmh.block;

import dev.varve.bench.jmh.Findings;
import dev.varve.bench.jmh.KeyShape;
import dev.varve.bench.jmh.Microbenchmark;
import dev.varve.bench.jmh.OffHeap;
import dev.varve.internal.block.Compressor;
import dev.varve.internal.block.Decompressor;
import dev.varve.internal.memory.Page;
import dev.varve.io.Memory;
import dev.varve.options.Compression;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.zip.CRC32;
import net.jpountz.xxhash.XXHash64;
import net.jpountz.xxhash.XXHashFactory;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.BenchmarkParams;

/**
 * What a cache miss and a flush do to one block of 8 KiB: its checksum and its codec. The blocks
 * are the engine's, with rows of 20 + 400 bytes that compress to about half.
 */
@Warmup(iterations = 2, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-ups first.
public class CodecBenchmark extends Microbenchmark {
  /** The engine's checksum. */
  @Benchmark
  public int crc32c(Blocks blocks) {
    BlockSet.Stored block = blocks.next();
    return block.page().crc32c(block.offset(), block.length());
  }

  @Benchmark
  public long crc32(Blocks blocks, OtherChecksums others) {
    others.crc32.reset();
    others.crc32.update(blocks.nextBytes());
    return others.crc32.getValue();
  }

  @Benchmark
  public long xxHash64(Blocks blocks, OtherChecksums others) {
    return others.xxHash64.hash(blocks.nextBytes(), 0);
  }

  @Benchmark
  public int compress(Blocks blocks, Codec codec) {
    return codec.compress(blocks.next(), codec.output);
  }

  @Benchmark
  public void decompress(Codec codec) {
    codec.turn = (codec.turn + 1) % codec.compressed.size();
    codec.decompress(codec.compressed.get(codec.turn));
  }

  /**
   * Too many blocks for a branch predictor to learn, and few enough to stay in the CPU's caches.
   */
  @State(Scope.Thread)
  public static class Blocks {
    private static final int COUNT = 64;

    private final BlockSet set =
        new BlockSet(Layout.COLUMNAR, Rows.filling(1, KeyShape.DECIMAL, 400));
    private final List<BlockSet.Stored> all = set.blocks().subList(0, COUNT);
    private final List<ByteBuffer> buffers = all.stream().map(Blocks::bytesOf).toList();
    private int turn;

    @TearDown
    public void free() {
      set.close();
    }

    private BlockSet.Stored next() {
      return all.get(turn++ & (COUNT - 1));
    }

    private ByteBuffer nextBytes() {
      return buffers.get(turn++ & (COUNT - 1)).rewind();
    }

    private static ByteBuffer bytesOf(BlockSet.Stored block) {
      return Memory.asBuffer(block.address(), block.length());
    }
  }

  /** The checksums that the engine does not use. */
  @State(Scope.Thread)
  public static class OtherChecksums {
    private final CRC32 crc32 = new CRC32();
    private final XXHash64 xxHash64 = XXHashFactory.nativeInstance().hash64();
  }

  /** The engine's {@link Compressor} and {@link Decompressor}, and the blocks compressed. */
  @State(Scope.Thread)
  public static class Codec {
    /** A block compressed into a page of its own, at the offset that it has in its source. */
    private record Compressed(BlockSet.Stored raw, Page page, int length) {}

    @Param({"LZ4", "ZSTD"})
    public Compression compression;

    private final OffHeap memory = new OffHeap();
    private final Page output = memory.page();
    private final Decompressor decompressor = new Decompressor();
    private final List<Compressed> compressed = new ArrayList<>();
    private Compressor compressor;
    private int turn;

    @Setup
    public void compressAll(Blocks blocks, BenchmarkParams benchmark) {
      compressor = new Compressor(compression);
      for (BlockSet.Stored block : blocks.all) {
        Page page = memory.page();
        compressed.add(new Compressed(block, page, compress(block, page)));
        check(compressed.getLast().length() > 0, "The codec does not compress");
        decompress(compressed.getLast());
        check(
            Memory.asBuffer(output.address(), block.length()).equals(Blocks.bytesOf(block)),
            "A block came back changed");
      }
      double stored = compressed.stream().mapToInt(Compressed::length).sum();
      double raw = compressed.stream().mapToInt(it -> it.raw().length()).sum();
      Findings.note(benchmark, "size", 100 * stored / raw, "%");
    }

    @TearDown
    public void free() {
      compressor.close();
      decompressor.close();
      memory.close();
    }

    private int compress(BlockSet.Stored block, Page to) {
      return compressor.compress(block.page(), block.offset(), block.length(), to, block.offset());
    }

    private void decompress(Compressed block) {
      check(
          decompressor.decompress(
              compressor.codec(),
              block.page(),
              block.raw().offset(),
              block.length(),
              output,
              0,
              block.raw().length()),
          "A block cannot be decompressed");
    }
  }
}
