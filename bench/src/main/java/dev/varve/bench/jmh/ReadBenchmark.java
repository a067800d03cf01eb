package dev.varve.bench.jmh;

import dev.varve.internal.block.Block;
import dev.varve.internal.io.CachedFile;
import dev.varve.internal.io.DescriptorCache;
import dev.varve.internal.io.ParkedReads;
import dev.varve.internal.io.Transfers;
import dev.varve.internal.memory.Page;
import dev.varve.io.FileSystem;
import dev.varve.io.Memory;
import dev.varve.io.OpenFile;
import dev.varve.io.Platform;
import dev.varve.options.ReadMode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * One read of a random block through the engine's {@link CachedFile}, with no checksum and no
 * codec. The file is in the page cache, so {@code BUFFERED} shows the cost of pread and {@code
 * MAPPED} that of a guarded copy. Only {@code DIRECT} reaches the device. A mode that the file
 * system does not support fails its case.
 */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls write() first.
public class ReadBenchmark extends Microbenchmark {
  /** The offset of unaligned blocks, which makes each touch one more page. */
  private static final int SKEW_BYTES = 1000;

  @Param public ReadMode mode;

  @Param({"true", "false"})
  public boolean aligned;

  @Param("8192")
  public int blockBytes;

  @Param("128")
  public int mebibytes;

  private final SplittableRandom random = new SplittableRandom(1);
  private final OffHeap memory = new OffHeap();
  private final Page page = memory.page();
  private ScratchFolder folder;
  private CachedFile file;
  private int blocks;

  /** Every word of the file holds its own position, so any read can be checked. */
  @Setup
  public void write() throws IOException {
    check(
        blockBytes > 0 && blockBytes <= Block.MAX_BYTES && blockBytes % Long.BYTES == 0,
        "A block must be a multiple of 8 bytes, up to 112 KiB");
    check(mebibytes > 0, "The file must have at least 1 MiB");
    long fileBytes = (long) mebibytes << 20;
    blocks = Math.toIntExact((fileBytes - SKEW_BYTES) / blockBytes);
    folder = new ScratchFolder();
    Path path = folder.path().resolve("blocks");
    try (OpenFile output = Platform.fileSystem().open(path, FileSystem.Mode.CREATE)) {
      for (long position = 0; position < fileBytes; position += Page.BYTES) {
        for (int offset = 0; offset < Page.BYTES; offset += Long.BYTES) {
          Memory.putLong(page.address() + offset, position + offset);
        }
        Transfers.writeFully(output, position, page.address(), Page.BYTES);
      }
      output.sync(); // Otherwise write-back would compete with the reads.
    }
    DescriptorCache descriptors = new DescriptorCache(Platform.descriptorLimit());
    ParkedReads parked = new ParkedReads(Platform.fileSystem());
    file =
        new CachedFile(
            Platform.fileSystem(),
            descriptors,
            memory.pool(),
            parked,
            path,
            mode,
            this::refuseFallback);
  }

  @TearDown
  public void delete() {
    file.close();
    folder.close();
    memory.close();
  }

  @Benchmark
  public void read() {
    long position = (long) random.nextInt(blocks) * blockBytes + (aligned ? 0 : SKEW_BYTES);
    long block = page.address() + file.read(position, blockBytes, page);
    int lastWord = blockBytes - Long.BYTES;
    check(Memory.getLong(block + lastWord) == position + lastWord, "A read gave the wrong bytes");
  }

  private void refuseFallback() {
    throw new IllegalStateException(
        "The temp folder allows no " + mode + " reads: choose another with -Djava.io.tmpdir");
  }
}
