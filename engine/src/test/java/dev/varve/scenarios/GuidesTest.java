package dev.varve.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the Java blocks of the guides. A line that prints ends with a comment that says what. */
class GuidesTest {
  private static final Pattern BLOCK = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);
  private static final Pattern PROMISE = Pattern.compile("IO\\.println\\(.*; +// (.*)");

  @TempDir Path folder;

  @Test
  void gettingStarted() throws Exception {
    run(blocksOf("getting-started.md").getFirst());
  }

  @Test
  void embedding() throws Exception {
    run(joined(blocksOf("embedding.md")));
  }

  @Test
  void theOrderServiceIsShortAndHasNoBytes() throws Exception {
    String program = blocksOf("typed-maps.md").getFirst();
    assertThat(program.lines()).hasSizeLessThan(70);
    assertThat(program).doesNotContainIgnoringCase("byte");
    run(program);
  }

  @Test
  void typedMaps() throws Exception {
    List<String> blocks = blocksOf("typed-maps.md");
    run(joined(blocks.subList(1, blocks.size())));
  }

  private static List<String> blocksOf(String guide) throws IOException {
    String text = Files.readString(Path.of("..", "docs", "guide", guide));
    return BLOCK.matcher(text).results().map(it -> it.group(1)).toList();
  }

  private static String joined(List<String> blocks) {
    StringBuilder declarations = new StringBuilder();
    StringBuilder statements = new StringBuilder();
    for (String block : blocks) {
      boolean declares = Stream.of("import ", "static ").anyMatch(block::startsWith);
      (declares ? declarations : statements).append(block);
    }
    return declarations + "void main() throws Exception {\n" + statements + "}\n";
  }

  private void run(String program) throws Exception {
    Files.writeString(folder.resolve("Guide.java"), program);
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

    List<String> promised = PROMISE.matcher(program).results().map(it -> it.group(1)).toList();
    assertThat(ChildJvm.run(command).lines()).isNotEmpty().containsExactlyElementsOf(promised);
  }
}
