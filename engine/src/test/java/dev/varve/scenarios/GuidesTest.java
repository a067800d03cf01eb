package dev.varve.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.ChildJvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Joins the Java blocks of the embedding guide into one program, and runs it. A line that prints
 * ends with a comment that says what.
 */
class EmbeddingGuideTest {
  private static final Path GUIDE = Path.of("..", "docs", "guide", "embedding.md");
  private static final Pattern BLOCK = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);
  private static final Pattern PROMISE = Pattern.compile("IO\\.println\\(.*; +// (.*)");

  @Test
  void theExamplesPrintWhatTheySay(@TempDir Path folder) throws Exception {
    String guide = Files.readString(GUIDE);
    StringBuilder declarations = new StringBuilder();
    StringBuilder statements = new StringBuilder();
    for (String block : BLOCK.matcher(guide).results().map(it -> it.group(1)).toList()) {
      boolean declares = Stream.of("import ", "class ", "static ").anyMatch(block::startsWith);
      (declares ? declarations : statements).append(block);
    }
    Files.writeString(
        folder.resolve("Guide.java"),
        declarations + "void main() throws Exception {\n" + statements + "}\n");
    List<String> command =
        List.of(
            "sh",
            "-c",
            "cd \"$0\" && exec \"$@\"",
            folder.toString(),
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            ChildJvm.NATIVE_ACCESS,
            "-cp",
            System.getProperty("java.class.path"),
            "Guide.java");

    List<String> promised = PROMISE.matcher(guide).results().map(it -> it.group(1)).toList();
    assertThat(ChildJvm.run(command).lines()).isNotEmpty().containsExactlyElementsOf(promised);
  }
}
