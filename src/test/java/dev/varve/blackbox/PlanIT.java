package dev.varve.blackbox;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.varve.options.Layout;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlanIT {
  @TempDir Path folder;

  @Test
  void itPrintsALayoutThatTheEngineAcceptsAndThatKeepsToTheLimit() throws Exception {
    String text = plan("--data-size 1TB --memory 16GiB --max-space-amp 1.2").succeeds();

    String line = text.lines().filter(it -> it.startsWith("layout")).findFirst().orElseThrow();
    Layout layout = Layout.parse(line.substring("layout".length()));
    String json = plan("--data-size 1TB --memory 16GiB --json --layout " + layout).succeeds();
    JsonObject best = JsonParser.parseString(json).getAsJsonObject().getAsJsonObject("best");
    assertThat(best.getAsJsonObject("design").get("layout").getAsString())
        .isEqualTo(layout.toString());
    assertThat(best.get("peak_space_amp").getAsDouble()).isBetween(1.0, 1.2);
    assertThat(text).contains("lazy-leveling", "The least writing for each amount of space", "###");
  }

  @Test
  void itSaysWhenNoLayoutFits() throws Exception {
    Cli.Result run = plan("--data-size 1TB --max-space-amp 1.05 --max-write-amp 3");

    assertThat(run.out()).contains("No layout fits", "the limit is 1.05");
    assertThat(run.exitCode()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({
    "--memory 1GiB, --data-size or --keys",
    "--keys 1M --mix scan=1, --mix",
    "--keys 1M --max-space-amp NaN, space amplification",
    "--keys 1M --layout L10, not a layout",
    "--keys 1M --value-size 8 --separate-values, at least 32 bytes"
  })
  void badArgumentsAreNamed(String arguments, String cause) throws Exception {
    plan(arguments).failsWith(2, cause);
  }

  private Cli.Result plan(String arguments) throws Exception {
    return new Cli(folder).run(("plan " + arguments).split(" "));
  }
}
