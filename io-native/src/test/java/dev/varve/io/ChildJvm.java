package dev.varve.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.varve.io.FileSystem.Mode;
import java.io.Closeable;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Small programs that need a JVM of their own, and the means to run them. */
final class ChildJvm {
  static final String NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED";
  static final String NO_NATIVE_ACCESS = "--illegal-native-access=deny";

  private static final int SLAB_BYTES = 4096;

  private ChildJvm() {}

  static String tryLock(Path file) throws Exception {
    return run(command(TryLock.class, file, NO_NATIVE_ACCESS));
  }

  static List<String> command(Class<?> program, Path argument, String... jvmOptions) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of(jvmOptions));
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(program.getName(), argument.toString()));
    return command;
  }

  /** Returns what the command printed, once it has succeeded. */
  static String run(List<String> command) throws Exception {
    Process process =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  static final class TryLock {
    public static void main(String[] args) throws IOException {
      try (Closeable lock = Platform.fileSystem().tryLock(Path.of(args[0]), false)) {
        System.out.println(lock == null ? "refused" : "granted");
      }
    }
  }

  /** Carries a number from one slab to another through a new file. */
  static final class RoundTrip {
    public static void main(String[] args) throws IOException {
      Allocator allocator = Platform.allocator();
      allocator.free(allocator.allocate(SLAB_BYTES), SLAB_BYTES);
      long from = allocator.allocate(SLAB_BYTES);
      long to = allocator.allocate(SLAB_BYTES);
      Memory.putLong(from + 8, 42);
      try (OpenFile file = Platform.fileSystem().open(Path.of(args[0]), Mode.CREATE)) {
        file.write(0, from + 8, 8);
        file.sync();
        file.read(0, to + 16, 8);
        System.out.println(Platform.fileSystem().name() + " " + Memory.getLong(to + 16));
      } catch (IOException e) {
        System.out.println(e);
      }
    }
  }

  /** Opens a ring and reads through it, twice, and prints what comes of each attempt. */
  static final class RingReads {
    public static void main(String[] args) throws IOException {
      FileSystem fs = Platform.fileSystem();
      for (int attempt = 0; attempt < 2; attempt++) {
        try (ReadRing ring = fs.openRing();
            OpenFile file = fs.open(Path.of(args[0]), Mode.READ)) {
          System.out.println(ring == null ? "refused" : read(ring, file));
        } catch (IOException e) {
          System.out.println(e.getMessage());
        }
      }
    }

    private static String read(ReadRing ring, OpenFile file) throws IOException {
      long buffer = Platform.allocator().allocate(SLAB_BYTES);
      List<ReadRequest> requests = new ArrayList<>();
      for (int i = 0; i < 5; i++) {
        requests.add(new ReadRequest().set(file, i, buffer + i, 1));
        ring.add(requests.getLast());
      }
      ring.finish();
      return "read " + requests.stream().mapToInt(ReadRequest::bytesRead).sum();
    }
  }

  /** Prints the heap bytes allocated per round of a write, a read and a mapped read. */
  static final class HotCalls {
    private static final int ROUNDS = 20_000;

    public static void main(String[] args) throws IOException {
      ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
      long buffer = Platform.allocator().allocate(SLAB_BYTES);
      try (OpenFile file = Platform.fileSystem().open(Path.of(args[0]), Mode.CREATE)) {
        file.allocate(0, SLAB_BYTES);
        try (Mapping mapping = file.map()) {
          call(file, mapping, buffer);
          long before = threads.getCurrentThreadAllocatedBytes();
          call(file, mapping, buffer);
          System.out.println((threads.getCurrentThreadAllocatedBytes() - before) / ROUNDS);
        }
      }
    }

    private static void call(OpenFile file, Mapping mapping, long buffer) throws IOException {
      for (int i = 0; i < ROUNDS; i++) {
        int length = 1 + i % SLAB_BYTES;
        file.write(0, buffer, length);
        file.read(0, buffer, length);
        if (mapping != null) {
          mapping.read(0, buffer, length);
        }
      }
    }
  }
}
