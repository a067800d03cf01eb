package dev.varve.internal.io;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.varve.internal.memory.PagePool;
import dev.varve.internal.memory.Scratch;
import dev.varve.io.FileSystem;
import dev.varve.io.OpenFile;
import dev.varve.io.Platform;
import dev.varve.options.ReadMode;
import dev.varve.testing.RecycledSlabs;
import dev.varve.testing.fs.SimulatedFileSystem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;
import org.openjdk.jcstress.infra.results.IZ_Result;

/** The reads of a file that take no lock. The simulated disk fails any use of a closed file. */
public final class FileReadsStress {
  private static final Path PATH = Path.of("/file");
  private static final int FILE_BYTES = 64;

  private FileReadsStress() {}

  private static SimulatedFileSystem diskWithFile() {
    SimulatedFileSystem disk = new SimulatedFileSystem(1);
    try (OpenFile file = disk.open(PATH, FileSystem.Mode.CREATE)) {
      file.truncate(FILE_BYTES);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return disk;
  }

  @JCStressTest
  @State
  @Outcome(
      id = "0, .*",
      expect = ACCEPTABLE,
      desc = "The read succeeds, whether or not the file closes")
  public static class ReadDuringClose {
    private final PagePool pool = RecycledSlabs.newPool();
    private final Scratch buffer = pool.takeScratch(FILE_BYTES);
    private final CachedFile file;

    public ReadDuringClose() {
      SimulatedFileSystem disk = diskWithFile();
      file =
          new CachedFile(
              disk,
              new DescriptorCache(64),
              pool,
              new ParkedReads(disk),
              PATH,
              ReadMode.BUFFERED,
              () -> {});
      file.read(0, FILE_BYTES, buffer);
    }

    @Actor
    public void read(IZ_Result result) {
      result.r1 = file.read(0, FILE_BYTES, buffer);
    }

    @Actor
    public void closeWhenCold(IZ_Result result) {
      for (int turn = 0; turn < 4 && !result.r2; turn++) {
        result.r2 = file.closeIfCold();
      }
    }

    @Arbiter
    public void close() {
      pool.close();
    }
  }

  /** A lost read or wake-up shows as a timeout. All states share the poller and its thread. */
  @JCStressTest
  @State
  @Outcome(id = "8, 16", expect = ACCEPTABLE, desc = "Each gets its own result")
  @Outcome(expect = FORBIDDEN, desc = "A reader left before its read ended")
  public static class TwoPark {
    private static final long MEMORY = Platform.allocator().allocate(4096);
    private static final ReadPoller POLLER;
    private static final OpenFile FILE;

    static {
      try {
        SimulatedFileSystem disk = diskWithFile();
        FILE = disk.open(PATH, FileSystem.Mode.READ);
        POLLER = new ReadPoller(disk.openQueue(), 1);
        POLLER.start();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Actor
    public void first(II_Result bytes) {
      bytes.r1 = POLLER.readParked(FILE, 0, MEMORY, 8);
    }

    @Actor
    public void second(II_Result bytes) {
      bytes.r2 = POLLER.readParked(FILE, 0, MEMORY + FILE_BYTES, 16);
    }
  }
}
