package dev.varve.errors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.varve.internal.io.CachedFile;
import dev.varve.internal.io.DescriptorCache;
import dev.varve.internal.io.ParkedReads;
import dev.varve.internal.memory.Page;
import dev.varve.internal.memory.PagePool;
import dev.varve.io.Memory;
import dev.varve.io.Platform;
import dev.varve.io.ReadQueue;
import dev.varve.options.ReadMode;
import dev.varve.testing.ChildJvm;
import dev.varve.testing.Crowd;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Throws an {@code Error} at each call that virtual threads and their poller make for a read, which
 * the {@link Life} of one thread never reaches. No reader may hang or get the bytes of another.
 */
class ParkedReadSweepTest {
  private static final int BLOCKS = 64;
  private static final int BLOCK_BYTES = 4096;

  private static final Pattern SWEPT =
      Pattern.compile(".*/(ParkedReads|ReadPoller|LinuxReadQueue|RingQueues|ScratchBuffers)\\..*");

  @Test
  void readersAndTheirPollerOutliveAnErrorAtAnyCall(@TempDir Path folder) throws Exception {
    try (ReadQueue queue = Platform.fileSystem().openQueue()) {
      assumeTrue(queue != null, "io_uring is not available");
    }
    ByteBuffer blocks = ByteBuffer.allocate(BLOCKS * BLOCK_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    while (blocks.hasRemaining()) {
      blocks.putLong(blocks.position());
    }
    Path file = Files.write(folder.resolve("blocks"), blocks.array());
    List<String> jvm = List.of(ChildJvm.NATIVE_ACCESS, Agent.option(folder));

    String struck = ChildJvm.run(ChildJvm.command(jvm, Sweep.class, file));

    assumeTrue(!struck.equals("buffered"), "Reads of the temp folder never wait");
    assertThat(Integer.parseInt(struck)).isGreaterThan(100);
  }

  static final class Sweep {
    private static volatile boolean fellBack;

    public static void main(String[] arguments) throws InterruptedException {
      Path path = Path.of(arguments[0]);
      trial(path, null); // It initializes the classes.
      int[] counts = trial(path, null);
      Random random = new Random(1);
      int struck = 0;
      for (int site = 0; site < counts.length && !fellBack; site++) {
        if (counts[site] > 0 && SWEPT.matcher(Strikes.nameOf(site)).matches()) {
          for (Strikes.Length length : Strikes.Length.values()) {
            trial(
                path,
                new Strikes.Strike(site, 1 + random.nextInt(Math.min(4, counts[site])), length));
            struck += Strikes.hasStruck() ? 1 : 0;
          }
        }
      }
      System.out.println(fellBack ? "buffered" : struck);
    }

    private static int[] trial(Path path, Strikes.Strike strike) throws InterruptedException {
      PagePool pool = new PagePool(Platform.allocator(), 16 << 20);
      int[] counts;
      try (pool;
          ParkedReads parked = new ParkedReads(Platform.fileSystem());
          CachedFile file =
              new CachedFile(
                  Platform.fileSystem(),
                  new DescriptorCache(64),
                  pool,
                  parked,
                  path,
                  ReadMode.DIRECT,
                  () -> fellBack = true)) {
        Strikes.arm(strike);
        readAll(pool, file, true);
        counts = Strikes.disarm();
        readAll(pool, file, false);
      }
      // A page whose release fails too comes back only once it is garbage collected.
      assertThat(pool.pagesInUse())
          .as("pages after %s", strike)
          .isLessThanOrEqualTo(strike == null ? 0 : 1);
      assertThat(Thread.getAllStackTraces().keySet())
          .noneMatch(thread -> thread.getName().equals("varve-reads"));
      return counts;
    }

    /** There are more readers than whole pages, so some wait in line. */
    private static void readAll(PagePool pool, CachedFile file, boolean mayFail)
        throws InterruptedException {
      Crowd.Step read =
          random -> {
            long position = (long) random.nextInt(BLOCKS) * BLOCK_BYTES;
            try {
              pool.withScratch(
                  Page.BYTES,
                  page -> {
                    long block = page.address() + file.read(position, BLOCK_BYTES, page);
                    assertThat(Memory.getLong(block)).isEqualTo(position);
                  });
            } catch (VirtualMachineError e) {
              Strikes.returned();
              assertThat(mayFail).isTrue();
            }
          };
      new Crowd(1).repeatVirtually(6, 4, read).run();
    }
  }
}
