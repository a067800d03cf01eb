package dev.varve.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the Java blocks of the guides. A line that prints ends with a comment that says what. */
class GuidesTest {
  private static final Pattern BLOCK = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);
  private static final Pattern PROMISE = Pattern.compile("IO\\.println\\(.*; +// (.*)");
  private static final String PLACE_OF_OTHERS = "// The other examples go here.";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"getting-started.md", "tuning.md", "operating.md", "from-rocksdb.md"})
  void theOpeningExample(String guide) throws Exception {
    run(blocksOf(guide).getFirst());
  }

  @Test
  void embedding() throws Exception {
    List<String> blocks = blocksOf("embedding.md");
    String others = String.join("", blocks.subList(1, blocks.size()));
    assertThat(blocks.getFirst()).containsOnlyOnce(PLACE_OF_OTHERS);
    run(blocks.getFirst().replace(PLACE_OF_OTHERS, others));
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
      (block.startsWith("import ") ? declarations : statements).append(block);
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
