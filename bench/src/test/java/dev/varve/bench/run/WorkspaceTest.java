package dev.varve.bench.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.bench.suite.Suite;
import dev.varve.bench.suite.Trial;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorkspaceTest {
  /** Prints its folder, and holds it until its input ends. */
  static final class OtherRun {
    public static void main(String[] args) throws IOException {
      try (Workspace workspace = new Workspace(Path.of(args[0]), trials())) {
        System.out.println(Files.createFile(workspace.root().resolve("rows")).getParent());
        var _ = System.in.read();
      }
    }
  }

  @Test
  void theFolderOfAKilledRunIsRemovedAndNoOther(@TempDir Path folder) throws Exception {
    Path foreign = Files.createDirectory(folder.resolve("varve-bench-results"));
    Process other =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                OtherRun.class.getName(),
                folder.toString())
            .start();
    try {
      Path root = Path.of(other.inputReader().readLine());
      new Workspace(folder, trials()).close();
      assertThat(root.resolve("rows")).exists();

      other.toHandle().destroyForcibly();
      other.waitFor();
      new Workspace(folder, trials()).close();

      assertThat(root).doesNotExist();
      assertThat(foreign).exists();
    } finally {
      other.destroyForcibly();
    }
  }

  private static List<Trial> trials() {
    return TinyRun.of(Suite.SEQUENCE, 1, List.of("varve")).trials();
  }
}
