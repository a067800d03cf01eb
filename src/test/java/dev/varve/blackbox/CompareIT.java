package dev.varve.blackbox;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompareIT {
  private static final String TINY_RUN =
      "bench --engines varve --steps readrandom --keys 2k --duration 60ms --dir . --out base";

  @TempDir Path folder;

  @Test
  void aRunLeavesItsReportsAndFailsOnlyAgainstASlowerOne() throws Exception {
    Cli varve = new Cli(folder);
    String printed = varve.run((TINY_RUN + " --label =<b> --json").split(" ")).succeeds();
    Path base = folder.resolve("base");
    assertThat(base.resolve("results.json")).content().isEqualTo(printed);
    assertThat(base.resolve("report.tsv")).content().hasLineCount(3).contains("\n'=<b>\tsequence");
    assertThat(base.resolve("report.html")).content().contains("echarts").doesNotContain("=<b>");
    copyWithoutNoise("base", "steady", 1);
    copyWithoutNoise("base", "slower", 0.8);

    assertThat(varve.run("compare", "base", "base").succeeds()).contains("No regression");
    Cli.Result slower = varve.run("compare", "steady", "steady", "slower");
    assertThat(slower.out()).containsPattern("readrandom .* same +0.80 .* REGRESSION");
    assertThat(slower.exitCode()).isEqualTo(1);
    assertThat(varve.run("compare", "steady", "slower", "--threshold", "25", "--json").succeeds())
        .contains("\"new\":\"slower\"", "\"step\":\"readrandom\"", "\"verdict\":\"same\"");
    varve.run("compare", "base", "absent").failsWith(2, "absent: no such folder");
  }

  private void copyWithoutNoise(String from, String to, double factor) throws Exception {
    JsonElement run =
        JsonParser.parseString(Files.readString(folder.resolve(from + "/results.json")));
    for (JsonElement element : run.getAsJsonObject().getAsJsonArray("steps")) {
      JsonObject step = element.getAsJsonObject();
      double rate = factor * step.get("ops_per_sec").getAsDouble();
      step.addProperty("ops_per_sec", rate);
      step.add("slice_ops_per_sec", JsonParser.parseString("[" + rate + "," + rate + "]"));
    }
    Path copy = Files.createDirectory(folder.resolve(to));
    Files.writeString(copy.resolve("results.json"), run.toString());
  }
}
